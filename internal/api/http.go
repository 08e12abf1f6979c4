package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"path"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/version"
)

// Prefix is the path under which each operation is a POST.
const Prefix = "/api/v1/"

// maxBody is above the largest goal together with a large environment.
const maxBody = 4 << 20

type callerKey struct{}

// Handler serves the operations and their OpenAPI document, all behind a token.
func (s *Service) Handler() http.Handler {
	mux := http.NewServeMux()
	spec := huma.Config{
		OpenAPI: &huma.OpenAPI{
			OpenAPI:  "3.1.0",
			Info:     &huma.Info{Title: "Rondo", Version: version.Current().Version},
			Security: []map[string][]string{{"token": {}}},
			Components: &huma.Components{
				Schemas:         huma.NewMapRegistry("#/components/schemas/", schemaName),
				SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
			},
		},
		OpenAPIPath:   Prefix + "openapi",
		DefaultFormat: "application/json",
		Formats:       map[string]huma.Format{"application/json": {Marshal: encode, Unmarshal: decode}},
	}
	described := humago.New(mux, spec)
	for _, route := range routes {
		route(s, described)
	}
	mux.HandleFunc("GET /metrics", s.metrics)
	return s.Guard(mux)
}

// Guard admits only requests that carry a valid token.
func (s *Service) Guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, ok := s.identify(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		if !ok {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusUnauthorized)
			_ = json.NewEncoder(w).Encode(fault.Forbidden("this call needs a valid token, in RONDO_TOKEN or as \"Authorization: Bearer " +
				"TOKEN\"; `rondo token create` on the server makes one"))
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, caller)))
	})
}

// callerOf returns who made a request that Guard admitted.
func callerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return path.Base(t.PkgPath()) + "." + huma.DefaultSchemaNamer(t, hint)
}

// encode takes no notice of a caller who has left, as those of long polls do all the time.
func encode(w io.Writer, v any) error {
	var body bytes.Buffer
	err := huma.DefaultJSONFormat.Marshal(&body, v)
	_, _ = body.WriteTo(w)
	return err
}

// decode refuses unknown keys: a misspelt cap must not mean no cap.
func decode(data []byte, v any) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.DisallowUnknownFields()
	return d.Decode(v)
}

func (op Op[In, Out]) route(s *Service, described huma.API) {
	type reply struct{ Body Out }
	huma.Register(described, huma.Operation{
		OperationID: op.name, Summary: op.summary, Method: http.MethodPost, Path: Prefix + op.name, MaxBodyBytes: maxBody,
		// The rules validate, so that every face gives the same error.
		SkipValidateBody: true,
		// A deadline for the body would stay on the connection, and cut a long poll short.
		BodyReadTimeout: -1,
	}, func(ctx context.Context, in *struct{ Body In }) (*reply, error) {
		out, err := op.run(call{ctx, s, callerOf(ctx)}, in.Body)
		if err != nil {
			return nil, asFailure(err)
		}
		return &reply{out}, nil
	})
}

// failure is an error as it travels.
type failure struct {
	Fault    fault.Kind      `json:"fault,omitempty"`
	Code     fault.Code      `json:"code,omitempty"`
	Field    string          `json:"field,omitempty"`
	Cause    string          `json:"cause"`
	Choices  []string        `json:"choices,omitempty"`
	Mentions []fault.Mention `json:"mentions,omitempty"`
	Next     []next.Action   `json:"next,omitempty"`
}

func asFailure(err error) failure {
	if e, ok := errors.AsType[*fault.Error](err); ok {
		return failure(*e)
	}
	return failure{Cause: err.Error()}
}

func (f failure) Error() string { return f.Cause }

// GetStatus implements huma.StatusError.
func (f failure) GetStatus() int {
	switch f.Fault {
	case fault.KindInvalid:
		return http.StatusUnprocessableEntity
	case fault.KindNotFound:
		return http.StatusNotFound
	case fault.KindRefused, fault.KindWaiting:
		return http.StatusConflict
	case fault.KindForbidden:
		return http.StatusForbidden
	}
	return http.StatusInternalServerError
}
