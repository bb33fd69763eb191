package several

import (
	"context"

	"example.com/m/generated/acpv2"
	"example.com/m/generated/sessions"
)

var acp, handleAuthStatus = "taken", "taken"

type server struct{ acpv2.Agent }

func setTitle(context.Context, *acpv2.ClientConn, *acpv2.SetSessionTitleRequest) (*acpv2.SetSessionTitleResponse, error) {
	return nil, nil
}

func build(store *sessions.Store, s *server) {
	titled, lasting := store.Agent(acpv2.Implementation{}), store.Agent(acpv2.Implementation{})
	titled.SessionSetTitle = setTitle
	lasting.SessionDelete = nil
	s.SessionSetTitle = setTitle
}
