package main

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"

	peer "github.com/coder/acp-go-sdk"

	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// workload is a list of messages, and each way to decode and encode them.
type workload struct {
	name                       string
	messages                   [][]byte
	decodeTarget, encodeTarget float64
	// subject calls acpjson. standardV1 and standardV2 pass the generated types to the standard library.
	subject, standardV1, standardV2 *codec
	// oursUnbuffered encodes into a new buffer.
	subjectUnbuffered *codec
	peer              *codec // nil if the peer cannot decode the messages
}

// codec decodes each message into a new value, or encodes each decoded value into a
// buffer that it reuses.
type codec struct{ decodeAll, encodeAll func() error }

var (
	newV1Updates = newWorkload[peer.SessionNotification, acpv1.SessionNotification]
	newV2Updates = newWorkload[peer.SessionNotification, acpv2.UpdateSessionNotification]
	newV1Prompts = newWorkload[peer.PromptRequest, acpv1.PromptRequest]
)

var lenientSyntax = jsonv2.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func newWorkload[Peer, Subject any, P interface {
	*Subject
	acpjson.Decoder
	acpjson.Encoder
}](name string, texts ...string) workload {
	w := workload{name: name}
	for _, text := range texts {
		w.messages = append(w.messages, []byte(text))
	}
	var buffer []byte
	var stream bytes.Buffer
	encoder := json.NewEncoder(&stream)
	unmarshal := func(data []byte, v *Subject) error { return acpjson.Unmarshal(data, P(v), nil) }
	w.subject = newCodec(w.messages, unmarshal, func(v *Subject) (err error) { buffer, err = acpjson.Append(buffer[:0], P(v)); return err })
	w.subjectUnbuffered = newCodec(w.messages, unmarshal, func(v *Subject) error { _, err := acpjson.Marshal(P(v)); return err })
	w.standardV1 = newCodec(w.messages,
		func(data []byte, v *Subject) error { return json.Unmarshal(data, v) },
		func(v *Subject) error { stream.Reset(); return encoder.Encode(v) })
	w.standardV2 = newCodec(w.messages,
		func(data []byte, v *Subject) error { return jsonv2.Unmarshal(data, v) },
		func(v *Subject) error { stream.Reset(); return jsonv2.MarshalWrite(&stream, v) })
	w.peer = newCodec(w.messages,
		func(data []byte, v *Peer) error { return json.Unmarshal(data, v) },
		func(v *Peer) error { stream.Reset(); return encoder.Encode(v) })
	return w
}

func newCodec[T any](messages [][]byte, decode func([]byte, *T) error, encode func(*T) error) *codec {
	// The values are decoded on first use, so that unused values do not enlarge the heap.
	var values []*T
	return &codec{
		decodeAll: func() error {
			for _, data := range messages {
				if err := decode(data, new(T)); err != nil {
					return err
				}
			}
			return nil
		},
		encodeAll: func() error {
			for i, data := range messages {
				if i == len(values) {
					values = append(values, new(T))
					if err := decode(data, values[i]); err != nil {
						return err
					}
				}
				if err := encode(values[i]); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

func (w workload) withTargets(decodeTarget, encodeTarget float64) workload {
	w.decodeTarget, w.encodeTarget = decodeTarget, encodeTarget
	return w
}

// sampleDecoding measures the mean time for one message. It returns nil for a nil codec.
func (w workload) sampleDecoding(c *codec) sampler {
	if c == nil {
		return nil
	}
	return sampleTime(c.decodeAll).divideBy(len(w.messages))
}

// sampleEncoding is sampleDecoding for encoding.
func (w workload) sampleEncoding(c *codec) sampler {
	if c == nil {
		return nil
	}
	return sampleTime(c.encodeAll).divideBy(len(w.messages))
}

// sampleTokenizing is sampleDecoding for jsontext reading every token and building nothing.
func (w workload) sampleTokenizing() sampler {
	var input bytes.Buffer
	var decoder jsontext.Decoder
	return w.sampleDecoding(&codec{decodeAll: func() error {
		for _, data := range w.messages {
			input = *bytes.NewBuffer(data)
			decoder.Reset(&input, lenientSyntax)
			if err := decoder.SkipValue(); err != nil {
				return err
			}
		}
		return nil
	}})
}
