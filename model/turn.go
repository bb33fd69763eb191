package model

// TurnStep is one message in a typical exchange, from connecting to the end of
// the first prompt.
type TurnStep struct {
	// Use is the message. Its Steps, if any, select what the message carries.
	Use
	// Note is Markdown that specifies what the message does.
	Note string
}
