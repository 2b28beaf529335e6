package fetch

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"

	"srtscope/internal/budget"
	"srtscope/internal/scrapeerror"
	"srtscope/schema"
)

// explainedError has a text that is safe to store, and still matches its cause.
type explainedError struct {
	text   string
	remedy string // "" if it has none of its own
	cause  error
}

func (e explainedError) Error() string {
	if e.remedy == "" {
		return e.text
	}
	return e.text + ": " + e.remedy
}

func (e explainedError) Unwrap() error { return e.cause }

// HasRemedy reports whether an error of an Endpoint says what to do about it.
func HasRemedy(err error) bool {
	explained, _ := errors.AsType[explainedError](err)
	return explained.remedy != ""
}

// explain rewords the error of a request made under ctx.
func (e *Endpoint) explain(ctx context.Context, err error) error {
	switch {
	case errors.Is(err, budget.ErrTooLarge):
		text := fmt.Sprintf("the body is over %d bytes", e.client.opts.MaxBody)
		return explainedError{text, "raise --max-body if that is expected", err}

	case errors.Is(err, budget.ErrNoRoom), errors.Is(context.Cause(ctx), budget.ErrNoRoom):
		text := fmt.Sprintf("its body was the largest when all bodies together reached %d bytes", e.client.memory.Limit())
		return explainedError{text, "raise --max-memory if that is expected, or lower --max-body", budget.ErrNoRoom}

	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("timeout after %s (%s): %w", e.timeout, e.timeoutFlag, ctx.Err())

	case ctx.Err() != nil:
		return errors.New(scrapeerror.CutOff)
	}
	return explainedError{e.secrets.presentable(err.Error()), e.remedy(err), err}
}

// remedy returns "" if the error has none of its own.
func (e *Endpoint) remedy(err error) string {
	status, refused := errors.AsType[StatusError](err)
	_, unknownAuthority := errors.AsType[x509.UnknownAuthorityError](err)
	mismatch, otherName := errors.AsType[x509.HostnameError](err)

	switch {
	case e.target.Role == schema.RoleGPU:
		return ""
	case unknownAuthority:
		return "if the certificate is self-signed, or from an authority of your own, set SSL_CERT_FILE to its PEM file"
	case otherName && len(mismatch.Certificate.DNSNames)+len(mismatch.Certificate.IPAddresses) == 0:
		return "the certificate names no host: make it again with a subjectAltName (openssl req -addext subjectAltName=DNS:HOST, " +
			"or IP:ADDRESS), and if it is self-signed set SSL_CERT_FILE to its PEM file"
	case otherName:
		return "put a name that the certificate has into the URL"
	case errors.Is(err, http.ErrSchemeMismatch):
		return "start the URL with http://"
	case e.target.Role == schema.RoleHost && WantsKey(err):
		return "an exporter gets no API key: put its user and password in the URL"
	case e.target.Role == schema.RoleHost:
		return ""
	case e.isAPIBase() && (refused || errors.Is(err, ErrJSON)):
		return "a URL that ends in /v1 is the base of the OpenAI API, and has no metrics: put /metrics in place of /v1"
	case status == http.StatusNotImplemented:
		return "llama.cpp answers so unless it is started with --metrics"
	case !WantsKey(err):
		return ""
	case e.secret.User != nil:
		return "the server refuses the user and password in the URL: correct them, or leave them out and give --api-key-file"
	case e.apiKey != "":
		return "the server refuses the key in --api-key-file: check that it is the one that the server was started with"
	}
	return "if the server was started with an API key, put that in a file and give --api-key-file"
}

// WantsKey reports whether the server answered, and asked for other credentials.
func WantsKey(err error) bool {
	return errors.Is(err, StatusError(http.StatusUnauthorized)) || errors.Is(err, StatusError(http.StatusForbidden))
}
