package fetch

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode"

	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/prunelint/prunelint/internal/upstream"
)

const (
	tryAgain  = "try again later, or name a --mirror"
	correctIt = "correct the reference"
	checkIt   = "check the URL, the name and the version"
	vendorIt  = "keep a copy of what is needed in the repository"
)

// fault is an error that knows its way out.
type fault struct{ cause, remedy string }

func (f fault) Error() string { return f.cause + "; " + f.remedy }

func tooLarge(what string, limit int64) error {
	return fault{fmt.Sprintf("%s is larger than the limit of %d MiB", what, limit>>20), vendorIt}
}

func wrongDigest(got, want string) error {
	return fault{fmt.Sprintf("the download has the digest %s, but %.80q was promised", got, want), "try again, and tell its publisher if that lasts"}
}

// transient is a failure that may pass, after a wait if the server named one.
type transient struct {
	cause string
	after time.Duration
}

func (t *transient) Error() string { return t.cause }

// ifCut returns a transient in place of an error that means a broken connection.
func ifCut(err error) error {
	var op *net.OpError
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.As(err, &op) && (op.Op == "read" || op.Op == "write") ||
		err != nil && (strings.Contains(err.Error(), "stream error") || strings.Contains(err.Error(), "GOAWAY")) { // net/http hides these types
		return &transient{cause: "the connection was cut"}
	}
	return err
}

// lacksTLS reports whether a server answered in the clear, with a status line or without.
func lacksTLS(err error) bool {
	return errors.Is(err, http.ErrSchemeMismatch) || errors.As(err, new(tls.RecordHeaderError))
}

// refusal is an HTTP status. The server's own words are left out, as they could repeat a credential.
type refusal struct {
	url    *url.URL
	status int
}

func (r refusal) Error() string {
	return fmt.Sprintf("%v answers %d %s", r.url, r.status, http.StatusText(r.status))
}

func howToLogIn(kind upstream.Kind) string {
	switch kind {
	case upstream.RepositoryChart:
		return "give its credentials to `helm repo add`, or for a registry to `helm registry login`"
	case upstream.Git:
		return "give git a credential helper or an ssh key for it, so that `git ls-remote` works with no prompt"
	case upstream.File:
		return vendorIt
	default:
		return "log in with `helm registry login` or `docker login`"
	}
}

// explain gives the cause of an error and the way out.
func explain(err error, kind upstream.Kind) string {
	var (
		known       fault
		refused     refusal
		registry    *errcode.ErrorResponse
		certificate *tls.CertificateVerificationError
		request     *url.Error
	)
	if errors.As(err, &registry) {
		err = refusal{registry.URL, registry.StatusCode}
	}
	switch {
	case errors.As(err, &known):
	case errors.As(err, &refused) && (refused.status == http.StatusUnauthorized || refused.status == http.StatusForbidden):
		known = fault{refused.Error(), "check the URL, or " + howToLogIn(kind)}
	case errors.As(err, &refused):
		known = fault{refused.Error(), checkIt}
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		known = fault{"the registry answers 401 Unauthorized", howToLogIn(upstream.Artifact)}
	case errors.Is(err, errdef.ErrNotFound), errors.Is(err, errdef.ErrInvalidReference):
		known = fault{err.Error(), checkIt}
	case errors.As(err, &certificate):
		known = fault{certificate.Error(), "add its authority to the system's, or name it in SSL_CERT_FILE"}
	case lacksTLS(err):
		known = fault{"the server has no TLS", "if that is meant, name it as http://HOST in a --mirror"}
	case errors.As(err, &request):
		known = fault{request.Error(), "check the URL, the network and HTTPS_PROXY, or name a --mirror"}
	case strings.Contains(err.Error(), "; "): // the store's errors have their way out
		return err.Error()
	default:
		known = fault{err.Error(), checkIt}
	}
	return known.Error()
}

var secretParts = regexp.MustCompile(`(://)(?:[^/\s]*@)?([^\s"'?]*)(?:\?[^\s"]*)?`)

// scrub removes the users and queries of the URLs in a text, and whatever could steer a terminal.
func scrub(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, secretParts.ReplaceAllString(text, "$1$2"))
}
