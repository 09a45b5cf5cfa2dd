package repo

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/outbound"
	"github.com/cairnrepo/cairn/repo/wire"
)

const (
	maxOffer       = 128 << 20 // bytes of refs, with those that are not taken
	maxBatchAnswer = 8 << 20
	maxRedirects   = 10
	lfsMediaType   = "application/vnd.git-lfs+json"
)

// remote is a repository that git's smart HTTP protocol reaches.
type remote struct {
	client *http.Client
	given  *url.URL      // as the user gave it, less the credentials
	login  *url.Userinfo // which stay in memory, and go to that server alone
	base   string        // after redirects
	offer  wire.Offer
}

func errPrivate(host string) error {
	return Errorf(ErrInvalid, "%.200s is a private address, which Cairn does not connect to. An operator can allow it with --allow-outbound.", host)
}

func (x *Exchange) openRemote(ctx context.Context, u *url.URL, from ImportSource) (*remote, error) {
	switch {
	case u.Hostname() == "" || u.RawQuery != "" || u.Fragment != "":
		return nil, Errorf(ErrInvalid, "The URL must look like https://example.com/team/project.git, without a query. Give credentials as username and password.")
	case x.Guard.Refuses(ctx, u.Hostname()):
		return nil, errPrivate(u.Hostname())
	}
	r := &remote{given: u, login: u.User}
	if from.Username != "" || from.Password != "" {
		r.login = url.UserPassword(from.Username, from.Password)
	}
	u.User = nil
	r.client = &http.Client{Transport: x.Guard.Transport(), CheckRedirect: r.redirect}
	return r, nil
}

func (r *remote) close() { r.client.CloseIdleConnections() }

// sameServer reports whether what was meant for one address may go to another.
func sameServer(from, to *url.URL) bool {
	return strings.EqualFold(from.Host, to.Host) && (from.Scheme == to.Scheme || to.Scheme == "https")
}

// redirect is stricter than net/http, which passes credentials on to other ports and to subdomains.
func (r *remote) redirect(next *http.Request, via []*http.Request) error {
	switch {
	case len(via) > maxRedirects:
		return Errorf(ErrInvalid, "The source redirects in a circle. Check the URL.")
	case via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
		return Errorf(ErrInvalid, "The source redirects from https to plain http, which is not safe.")
	}
	if next.Header.Del("Referer"); !sameServer(via[0].URL, next.URL) {
		next.Header.Del("Authorization")
	}
	return nil
}

// errAbsent means that the source has answered, and lacks what was asked for.
var errAbsent = Errorf(ErrNotFound, "The source has no such repository, or hides it. Check the URL, the user name and the password or token.")

// call returns an answer of 200. Without a body, it sends a GET.
func (r *remote) call(ctx context.Context, address string, header map[string]string, body []byte) (*http.Response, error) {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil || request.URL.Scheme != "https" && request.URL.Scheme != "http" {
		return nil, Errorf(ErrInvalid, "The source named an address that is not http or https.")
	}
	request.Header.Set("User-Agent", "git/cairn") // some hosts tell git from browsers by its start
	if password, _ := r.login.Password(); r.login != nil && sameServer(r.given, request.URL) {
		request.SetBasicAuth(r.login.Username(), password)
	}
	for name, value := range header {
		request.Header.Set(name, value)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return nil, r.explain(err)
	}
	switch response.StatusCode {
	case http.StatusOK:
		return response, nil
	case http.StatusUnauthorized, http.StatusForbidden:
		err = Errorf(ErrInvalid, "%s refused access (%d). Give a user name, and a password or token that can read the repository.", response.Request.URL.Host, response.StatusCode)
	case http.StatusNotFound, http.StatusGone:
		err = errAbsent
	default:
		err = Errorf(ErrInvalid, "%s answered with status %d. Try again later.", response.Request.URL.Host, response.StatusCode)
	}
	_ = response.Body.Close()
	return nil, err
}

// explain words a failure of the source. It quotes no URL, since that of an LFS object can hold a secret.
func (r *remote) explain(err error) error {
	if explained, ok := errors.AsType[*Error](err); ok {
		return explained
	}
	host := r.given.Host
	if failed, ok := errors.AsType[*url.Error](err); ok {
		if u, err := url.Parse(failed.URL); err == nil {
			host = u.Host
		}
	}
	refusal, refused := errors.AsType[wire.Refusal](err)
	_, unknown := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, outbound.ErrPrivate):
		return errPrivate(host)
	case refused:
		said := string(refusal)
		password, _ := r.login.Password()
		for _, secret := range []string{password, r.login.Username()} { // a token can be either
			if secret != "" {
				said = strings.ReplaceAll(said, secret, "***")
			}
		}
		return Errorf(ErrInvalid, "The source refused: %.300q.", strings.TrimSpace(said))
	case errors.Is(err, wire.ErrOtherHash):
		return Errorf(ErrInvalid, "The source uses SHA-256 ids, and Cairn reads only SHA-1. Convert it with git fast-export.")
	case errors.Is(err, wire.ErrMalformed):
		return Errorf(ErrInvalid, "%s does not answer as a git server does. Give the URL that git clone takes.", host)
	case unknown:
		return Errorf(ErrInvalid, "The name %.200s was not found. Check the URL.", host)
	case untrusted:
		return Errorf(ErrInvalid, "The certificate of %s is not trusted. An operator can add its authority with SSL_CERT_FILE.", host)
	}
	return Errorf(ErrInvalid, "The connection to %.200s failed or broke off. Check the URL, and try again.", host)
}

func (r *remote) list(ctx context.Context) (wire.Listing, error) {
	const refsPath = "/info/refs"
	response, err := r.call(ctx, strings.TrimSuffix(r.given.String(), "/")+refsPath+"?service="+wire.UploadPack, nil, nil)
	if err != nil {
		return wire.Listing{}, err
	}
	defer response.Body.Close()
	final := *response.Request.URL
	final.RawQuery = ""
	r.base = strings.TrimSuffix(final.String(), refsPath)
	if r.offer, err = wire.ReadOffer(io.LimitReader(response.Body, maxOffer), isBranchOrTag); err != nil {
		return wire.Listing{}, r.explain(err)
	}
	return r.offer.Listing, nil
}

func (r *remote) pack(ctx context.Context, use func(io.Reader) error) error {
	response, err := r.call(ctx, r.base+"/"+wire.UploadPack, map[string]string{
		"Content-Type": "application/x-" + wire.UploadPack + "-request", "Accept": "application/x-" + wire.UploadPack + "-result",
	}, r.offer.Request())
	if err != nil {
		return err
	}
	defer response.Body.Close()
	pack, err := r.offer.Pack(response.Body)
	if err != nil {
		return r.explain(err)
	}
	return use(readerFunc(func(p []byte) (int, error) {
		n, err := pack.Read(p)
		if err != nil && err != io.EOF { //nolint:errorlint // only a bare EOF is a clean end
			err = r.explain(err)
		}
		return n, err
	}))
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// locate asks the source's LFS batch API.
func (r *remote) locate(ctx context.Context, wanted []lfs.Pointer) (map[lfs.OID]opener, error) {
	var objects []map[string]any
	for _, p := range wanted {
		objects = append(objects, map[string]any{"oid": p.OID.String(), "size": p.Size})
	}
	request, err := json.Marshal(map[string]any{"operation": "download", "transfers": []string{"basic"}, "objects": objects})
	if err != nil {
		return nil, err
	}
	address := strings.TrimSuffix(r.base, ".git") + ".git/info/lfs/objects/batch"
	response, err := r.call(ctx, address, map[string]string{"Content-Type": lfsMediaType, "Accept": lfsMediaType}, request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		Objects []struct {
			OID     string
			Error   struct{ Code int }
			Actions struct {
				Download struct {
					Href   string
					Header map[string]string
				}
			}
		}
	}
	if json.NewDecoder(io.LimitReader(response.Body, maxBatchAnswer)).Decode(&answer) != nil {
		return nil, Errorf(ErrInvalid, "The source's answer about its LFS objects broke off, or is not the batch API's. Try again.")
	}
	found := map[lfs.OID]opener{}
	for _, o := range answer.Objects {
		oid, _ := lfs.ParseOID(o.OID)
		switch code, download := o.Error.Code, o.Actions.Download; {
		case code != 0 && code != http.StatusNotFound && code != http.StatusGone:
			return nil, Errorf(ErrInvalid, "The source refused the LFS object %s with status %d. Try again later.", oid, code)
		case download.Href != "":
			found[oid] = func(ctx context.Context) (io.ReadCloser, error) {
				response, err := r.call(ctx, download.Href, download.Header, nil)
				if err != nil {
					return nil, err
				}
				return response.Body, nil
			}
		}
	}
	return found, nil
}
