package fetch

import (
	"cmp"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/prunelint/prunelint/internal/fixture/servers"
	"github.com/prunelint/prunelint/internal/store"
	"github.com/prunelint/prunelint/internal/upstream"
)

func TestChartVersions(t *testing.T) {
	u := newUser(t)
	versions := []string{"1.2.0", "1.2.9", "1.10.0+b.1", "v1.11.0", "1.12", "2.0.0-rc.1"}
	repository, registry := u.repository(versions...), u.registry(versions...)
	for _, c := range []struct {
		rules                           upstream.Rules
		asked, inRepository, inRegistry string // empty for none
		pin                             bool
	}{
		{upstream.Helm, "1.2.0", "1.2.0", "1.2.0", true},
		{upstream.Helm, "1.11.0", "v1.11.0", "", true},
		{upstream.Helm, "1.10.0+b.1", "1.10.0+b.1", "1.10.0+b.1", true},
		{upstream.Helm, "1.2", "1.2.9", "", false},
		{upstream.Helm, "", "1.12", "1.10.0+b.1", false},
		{upstream.Helm, ">=2.0.0-0", "2.0.0-rc.1", "2.0.0-rc.1", false},
		{upstream.Helm, "2.x", "", "", false},
		{upstream.Helm, "newest", "", "", false},
		{upstream.Flux, "1.2", "1.2.9", "1.2.9", false},
		{upstream.Flux, "*", "v1.11.0", "1.10.0+b.1", false},
		{upstream.ArgoCD, "1.*", "1.12", "1.12", false},
		{upstream.ArgoCD, "<1.12.0", "v1.11.0", "v1.11.0", false},
	} {
		for ref, want := range map[upstream.Ref]string{chartAt(repository.URL, c.asked): c.inRepository, chartIn(registry.Host, c.asked): c.inRegistry} {
			ref.Rules = c.rules
			if want == "" {
				u.fails(ref)
			} else if got := u.gets(ref); got.Version != want || got.File != "db-"+want+".tgz" || got.Pin != c.pin {
				t.Errorf("%s: %v gives %+v, want %s", c.rules, ref, got, want)
			}
		}
	}
}

func TestChartURLsInAnIndex(t *testing.T) {
	u := newUser(t)
	r, other, registry := u.repository(), u.repository("2.0.0"), u.registry("3.0.0")
	r.RequireLogin("me", secret)
	u.write("repositories.yaml", "repositories:\n- {name: ours, url: %q, username: me, password: %s}", r.URL+"/stable/?key=1", secret)
	r.Put("stable/files/db.tgz", servers.Chart("db", "1.0.0", nil))
	r.Put("stable/index.yaml", fmt.Appendf(nil, `{"entries": {"db": [null, {"version": 4}, {"version": "1.0.0", "urls": ["files/db.tgz"]},
		{"version": "2.0.0", "urls": ["%s/db-2.0.0.tgz"]}, {"version": "3.0.0", "urls": ["oci://%s/charts/db:3.0.0"]}]}}`, other.URL, registry.Host))
	for _, version := range []string{"1.0.0", "2.0.0", "3.0.0"} {
		u.holds(u.gets(chartAt("@ours", version)), files{"db-" + version + ".tgz": string(servers.Chart("db", version, nil))})
	}
	if got := r.Requests()[1].URL.String(); got != "/stable/files/db.tgz?key=1" {
		t.Errorf("a relative URL became %s", got)
	}
	if sent := other.Requests()[0]; sent.Header.Get("Authorization")+sent.URL.RawQuery != "" {
		t.Errorf("another origin was sent %v, %v", sent.URL, sent.Header)
	}
	u.fails(chartAt(r.URL+"/other", "1.0.0"), "401", "helm repo add")
	u.fails(chartAt("alias:theirs", "1.0.0"), "helm repo add")
}

func TestBadContent(t *testing.T) {
	u := newUser(t)
	r, registry := u.repository("1.0.0"), u.registry("1.0.0")
	swapped := servers.Chart("db", "1.0.0", nil)
	swapped[4]++ // the time in the gzip header
	r.Put("db-1.0.0.tgz", swapped)
	registry.Override("/blobs/", servers.Always, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(swapped) })
	u.fails(chartAt(r.URL, "1.0.0"), "has the digest sha256:"+store.Hash(swapped))
	u.fails(chartIn(registry.Host, "1.0.0"), "has the digest sha256:"+store.Hash(swapped))

	r.Add("db", "2.0.0", []byte("<html>Please sign in</html>"))
	r.Add("db", "3.0.0", servers.Chart("db", "3.0.0", files{"Chart.yaml": "name: ../db\nversion: 3.0.0"}))
	r.Add("db", "4.0.0", servers.Chart("db", "4.0.0", files{"zeros": strings.Repeat("0", 2<<20)}))
	r.Put("page/index.yaml", []byte("<html>"))
	u.adjust = func(f *Fetcher) { f.limits.chart = 1 << 20 }
	u.fails(chartAt(r.URL, "2.0.0"), "cannot be unpacked")
	u.fails(chartAt(r.URL, "3.0.0"), "no Chart.yaml with a valid name")
	u.fails(chartAt(r.URL, "4.0.0"), "unpacked archive is larger than the limit of 1 MiB")
	u.fails(chartAt(r.URL+"/page", "1.0.0"), "no index of charts")
	u.adjust = func(f *Fetcher) { f.limits.index = 10 }
	u.fails(chartAt(r.URL, "1.0.0"), "the index is larger")
}

func TestAKeyOfChartYAMLMayRepeat(t *testing.T) {
	u := newUser(t)
	r := u.repository()
	r.Add("db", "1.10", servers.Chart("db", "1.10", files{"Chart.yaml": "name: old\nname: db\nversion: 1.10"}))
	if got := u.gets(chartAt(r.URL, "1.10")).File; got != "db-1.10.tgz" {
		t.Errorf("the archive is called %s", got)
	}
}

func TestAnArchiveIsNotDecodedOnTheWay(t *testing.T) {
	u := newUser(t)
	r := u.repository("1.0.0")
	r.Override(".tgz", 1, func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		r.ServeHTTP(w, request)
	})
	u.gets(chartAt(r.URL, "1.0.0"))
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{"30": 30 * time.Second, "Thu, 01 Jan 2026 00:01:00 GMT": time.Minute, "": 0, "-1": 0} {
		if got := retryAfter(header, now); got != want {
			t.Errorf("%q: got %v, want %v", header, got, want)
		}
	}
	u := newUser(t)
	r := u.registry("1.0.0")
	r.Override("/manifests/", 1, servers.Status(http.StatusTooManyRequests, "Retry-After", "3600"))
	u.fails(chartIn(r.Host, "1.0.0"), "429", "a wait of 1h")
	// Only the server's wait can end before the source's time does.
	u.adjust = func(f *Fetcher) { f.limits.backoff, f.limits.source = time.Hour, time.Minute }
	r.Override("/manifests/", 1, servers.Status(http.StatusTooManyRequests, "Retry-After", "1"))
	u.gets(chartIn(r.Host, "1.0.0"))
}

func TestRegistryLogins(t *testing.T) {
	u := newUser(t)
	r := u.registry("1.0.0", "2.0.0", "3.0.0")
	const config = `{"auths": {%q: {"auth": %q}}}`
	u.write("docker/config.json", config, r.Host, secret)
	u.gets(chartIn(r.Host, "3.0.0"))
	r.RequireTokenLogin("me", secret)
	u.fails(chartIn(r.Host, "1.0.0"), "config.json or its credential helper fails")
	u.write("docker/config.json", "{}")
	u.fails(chartIn(r.Host, "1.0.0"), "401", "docker login")
	u.write("docker/config.json", config, r.Host, base64.StdEncoding.EncodeToString([]byte("me:"+secret)))
	u.gets(chartIn(r.Host, "1.0.0"))
	r.RequireTokenLogin("helm", secret)
	u.write("registry.json", config, r.Host, base64.StdEncoding.EncodeToString([]byte("helm:"+secret)))
	u.gets(chartIn(r.Host, "2.0.0"))
}

func TestCertificates(t *testing.T) {
	u := newUser(t)
	plain := u.repository("1.0.0", "2.0.0")
	repository, registry := closing(u, servers.NewTLS(plain)), closing(u, servers.NewTLS(u.registry("1.0.0")))
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: repository.Certificate().Raw})
	u.fails(chartAt(repository.URL, "1.0.0"), "SSL_CERT_FILE")
	u.write("repositories.yaml", "repositories:\n- {url: %q, caFile: %q}", repository.URL, u.write("ca.pem", "%s", authority))
	u.gets(chartAt(repository.URL, "1.0.0"))
	u.fails(chartIn(registry.Host, "1.0.0"), "SSL_CERT_FILE")
	u.write("docker/certs.d/"+registry.Host+"/ca.crt", "%s", authority)
	u.gets(chartIn(registry.Host, "1.0.0"))
	repository.Override(".tgz", 1, servers.RedirectTo(plain.Server))
	u.fails(chartAt(repository.URL, "2.0.0"), "with no TLS")
}

func TestAServerThatAnswersTLSWithAPage(t *testing.T) {
	u := newUser(t)
	server := closing(u, httptest.NewUnstartedServer(nil))
	server.Config.ConnState = func(c net.Conn, state http.ConnState) {
		if state == http.StateNew {
			fmt.Fprint(c, "<!DOCTYPE HTML>")
		}
	}
	server.Start()
	u.fails(chartAt("https://"+server.Listener.Addr().String(), "1.0.0"), "has no TLS")
}

func TestAProxyNeedsNoPermission(t *testing.T) {
	u := newUser(t)
	target, proxy := u.repository(), u.repository("1.0.0")
	u.options.AllowHosts = []string{target.Host}
	u.adjust = func(f *Fetcher) { f.proxy = func(*http.Request) (*url.URL, error) { return url.Parse(proxy.URL) } }
	if u.gets(chartAt(target.URL, "1.0.0")); len(target.Requests()) > 0 {
		t.Error("the proxy was passed by")
	}
	u.fails(chartAt(proxy.URL, "1.0.0"), "loopback")
}

func TestChartsByDigest(t *testing.T) {
	u := newUser(t)
	r := u.registry("2.0.0")
	digest := r.Push("charts/db", "1.0.0", servers.Layer{MediaType: servers.ProvenanceLayer, Content: []byte("signed")},
		servers.Layer{MediaType: servers.ChartLayer, Content: servers.Chart("db", "1.0.0", nil)})
	for _, ref := range []upstream.Ref{
		chartIn(r.Host, "1.0.0@"+digest),
		{Kind: upstream.RegistryChart, Rules: upstream.Helm, URL: r.Host + "/charts/db@" + digest},
		{Kind: upstream.ArtifactChart, Rules: upstream.Flux, URL: "oci://" + r.Host + "/charts/db", Flux: upstream.FluxRef{Digest: digest, Tag: "2.0.0", LayerType: servers.ChartLayer}},
	} {
		if got := u.gets(ref); got.File != "db-1.0.0.tgz" || got.Revision != digest || !got.Pin {
			t.Errorf("%v gives %+v", ref, got)
		}
	}
	u.fails(chartIn(r.Host, "2.0.0@"+digest), "the tag 2.0.0 has the digest")
}

func TestArtifacts(t *testing.T) {
	u := newUser(t)
	r := u.registry()
	for _, tag := range []string{"latest", "1.0.0", "v1.1.0", "1.2.0-rc.1", "1.2.0-test.1", "1.3.0_b"} {
		r.Push("apps", tag, servers.Layer{MediaType: servers.ImageLayer, Content: servers.Archive(files{"./tag": tag, "link": servers.Link + "tag"})})
	}
	flux := func(ref upstream.FluxRef) upstream.Ref {
		return upstream.Ref{Kind: upstream.Artifact, Rules: upstream.Flux, URL: "oci://" + r.Host + "/apps", Flux: ref}
	}
	argo := func(name, version string) upstream.Ref {
		return upstream.Ref{Kind: upstream.Artifact, Rules: upstream.ArgoCD, URL: "oci://" + r.Host + "/" + name, Version: version}
	}
	for ref, want := range map[upstream.FluxRef]string{
		{}: "latest", {Tag: "1.0.0"}: "1.0.0", {Tag: "1.0.0", SemVer: "1.x"}: "v1.1.0", {SemVer: ">=1.0.0-0", SemverFilter: "-rc"}: "1.2.0-rc.1",
	} {
		got := u.gets(flux(ref))
		if u.holds(got, files{"tag": want}); got.Version != want || got.Tag != (want == "1.0.0") || got.Pin {
			t.Errorf("%+v gives %+v", ref, got)
		}
	}
	u.holds(u.gets(argo("apps", "1.*")), files{"tag": "1.3.0_b", "link": "1.3.0_b"})
	u.fails(flux(upstream.FluxRef{LayerType: servers.FluxLayer}), "0 layers of "+servers.FluxLayer)

	r.PushChart("db", "1.0.0", servers.Chart("db", "1.0.0", files{"Chart.yaml": "name: db"}))
	u.holds(u.gets(argo("db", "1.0.0")), files{"Chart.yaml": "name: db"})
	r.Push("db", "out", servers.Layer{MediaType: servers.ImageLayer, Content: servers.Archive(files{"../out": ""})})
	u.fails(argo("db", "out"), `"../out", which leads out`)
	u.adjust = func(f *Fetcher) { f.limits.files = 1 }
	u.fails(argo("apps", "latest"), "limit of 1 files")
}

func BenchmarkIndexOf50MB(b *testing.B) {
	var text strings.Builder
	text.WriteString("apiVersion: v1\nentries:\n")
	for i := 0; text.Len() < 50e6; i++ {
		if i%100 == 0 {
			fmt.Fprintf(&text, "  chart%d:\n", i)
		}
		fmt.Fprintf(&text, "  - apiVersion: v2\n    created: \"2026-01-01T00:00:00Z\"\n    description: %s\n    digest: %064d\n    keywords:\n%s    urls:\n    - chart-1.0.%d.tgz\n    version: 1.0.%[4]d\n",
			strings.Repeat("words ", 30), i, strings.Repeat("    - a keyword of some length\n", 20), i)
	}
	for b.Loop() {
		parsed, err := parseIndex([]byte(text.String()))
		if _, missing := parsed.pick(upstream.Ref{Name: "chart100"}); cmp.Or(err, missing) != nil {
			b.Fatal(err, missing)
		}
	}
}
