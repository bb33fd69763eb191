package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/acpgen/acpgen/internal/input"
)

const (
	requestTimeout = 2 * time.Minute
	maxRedirects   = 10
)

// statusError is a response status other than 200.
type statusError struct {
	code   int
	header http.Header
}

func (e *statusError) Error() string {
	return "the server responded with " + strconv.Itoa(e.code) + " " + http.StatusText(e.code)
}

func (f *Fetcher) fetchURL(ctx context.Context, address string) (Revisions, error) {
	parsedURL, err := url.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("invalid URL: %w", errors.Unwrap(err))
	}
	// The name is stored in version control, and the query and userinfo of a URL can contain a credential.
	name := url.URL{Scheme: parsedURL.Scheme, Host: parsedURL.Host, Path: parsedURL.Path, RawPath: parsedURL.RawPath}
	file, _, err := f.downloadFile(ctx, http.DefaultTransport, name.String(), address, "application/json, */*")
	if err != nil {
		return nil, err
	}
	return buildFileRevisions(file)
}

// downloadFile returns the complete file or an error. Errors and progress messages use name.
func (f *Fetcher) downloadFile(ctx context.Context, transport http.RoundTripper, name, address, mediaType string) (input.File, http.Header, error) {
	wrapError := func(err error) (input.File, http.Header, error) {
		if request, ok := errors.AsType[*url.Error](err); ok {
			err = request.Err
		}
		return input.File{}, nil, fmt.Errorf("%s: %w", name, err)
	}
	f.reportProgress("Getting %s", name)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return wrapError(err)
	}
	request.Header.Set("Accept", mediaType)
	request.Header.Set("User-Agent", "acpgen")
	client := http.Client{Transport: transport, Timeout: requestTimeout, CheckRedirect: checkRedirect}
	response, err := client.Do(request)
	if err != nil {
		return wrapError(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return wrapError(&statusError{response.StatusCode, response.Header})
	}
	if response.ContentLength > input.MaxSize {
		return wrapError(input.ErrTooLarge)
	}
	receivedBytes := 0
	file, err := input.ReadStream(name, io.TeeReader(response.Body, countingWriter(func(n int) {
		receivedBytes += n
		f.reportProgress("Getting %s: %d KiB", name, receivedBytes>>10)
	})))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return wrapError(errors.New("the download was truncated"))
	}
	return file, response.Header, err
}

func checkRedirect(nextRequest *http.Request, via []*http.Request) error {
	switch {
	case len(via) > maxRedirects:
		return fmt.Errorf("more than %d redirects", maxRedirects)
	case via[len(via)-1].URL.Scheme == "https" && nextRequest.URL.Scheme != "https":
		return errors.New("redirected from HTTPS to plain HTTP")
	}
	nextRequest.Header.Del("Referer") // the last URL's query can contain a credential
	return nil
}

// countingWriter reports the size of each write, and discards the data.
type countingWriter func(n int)

func (c countingWriter) Write(p []byte) (int, error) {
	c(len(p))
	return len(p), nil
}
