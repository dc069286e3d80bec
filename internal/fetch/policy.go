package fetch

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// policy says where requests go, and which hosts may have an address that is not public.
type policy struct {
	// allowed holds hosts, and hosts with a port, in lower case.
	allowed map[string]bool
	// mirrors are sorted with the longest FROM first.
	mirrors []mirror
}

type mirror struct{ from, to string }

func newPolicy(options Options) (policy, error) {
	p := policy{allowed: map[string]bool{}}
	for _, host := range options.AllowHosts {
		if host == "" || strings.ContainsAny(host, "/@* ") {
			return p, fmt.Errorf("--allow-host %q names no host; write HOST or HOST:PORT", scrub(host))
		}
		if strings.HasSuffix(host, "]") {
			host = strings.Trim(host, "[]")
		}
		p.allowed[strings.ToLower(host)] = true
	}
	for _, text := range options.Mirrors {
		from, to, _ := strings.Cut(text, "=")
		target, err := parseURL(withScheme(to))
		if from == "" || err != nil {
			return p, fmt.Errorf("--mirror %q is not FROM=TO, where both are the start of a URL", scrub(text))
		}
		p.allowed[strings.ToLower(target.Hostname())] = true
		p.mirrors = append(p.mirrors, mirror{strings.TrimSuffix(withoutUser(withScheme(from)), "/"), strings.TrimSuffix(withScheme(to), "/")})
	}
	slices.SortStableFunc(p.mirrors, func(a, b mirror) int { return len(b.from) - len(a.from) })
	return p, nil
}

// withScheme spells git's USER@HOST:PATH as ssh+scp://USER@HOST/PATH, and takes
// any other text with no scheme to be in a registry.
func withScheme(address string) string {
	if strings.Contains(address, "://") {
		return address
	}
	if host, path, ok := strings.Cut(address, ":"); ok && strings.Contains(host, "@") && !strings.Contains(host, "/") {
		return scpScheme + "://" + host + "/" + path
	}
	return "oci://" + address
}

const scpScheme = "ssh+scp"

func withoutUser(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + rest[strings.LastIndex(authority, "@")+1:]
}

// parseURL has an error that does not repeat the text, which may hold a credential.
func parseURL(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return nil, fault{"its URL is not valid", correctIt}
	}
	return u, nil
}

// locate returns the URL to ask for an address. A mirror's FROM matches whole
// parts only, so that no address can add to the name of TO's host.
func (p policy) locate(address string) (*url.URL, error) {
	address = withScheme(strings.TrimSpace(address))
	for _, m := range p.mirrors {
		rest, ok := strings.CutPrefix(withoutUser(address), m.from)
		if ok && (rest == "" || rest[0] == '/' || rest[0] == '?' || rest == ".git" && strings.Count(m.to, "/") > 2) {
			return parseURL(m.to + rest)
		}
	}
	return parseURL(address)
}

func portOf(u *url.URL) string {
	return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && portOf(a) == portOf(b)
}

func (p policy) permits(host, port string) bool {
	host = strings.ToLower(host)
	return p.allowed[host] || p.allowed[net.JoinHostPort(host, port)]
}

// classOf says why an address is not public, or nothing if it is.
func classOf(address netip.Addr) string {
	address = address.Unmap().WithZone("")
	within := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return netip.MustParsePrefix(p).Contains(address) })
	}
	switch b := address.As16(); {
	case address.IsLoopback():
		return "loopback"
	case address.IsLinkLocalUnicast():
		return "link-local"
	case address.IsPrivate(), within("100.64.0.0/10"):
		return "private"
	case within("64:ff9b::/96"): // NAT64
		return classOf(netip.AddrFrom4([4]byte(b[12:])))
	case within("2002::/16"): // 6to4
		return classOf(netip.AddrFrom4([4]byte(b[2:6])))
	case !address.IsGlobalUnicast(), address.Is6() && !within("2000::/3"),
		// The last is Azure's host agent, whose address looks public.
		within("0.0.0.0/8", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4", "2001::/32", "168.63.129.16/32"):
		return "reserved"
	}
	return ""
}

func checkAddress(host string, address netip.Addr) error {
	if class := classOf(address); class != "" {
		return fault{fmt.Sprintf("%s has the %s address %v", host, class, address.Unmap()), allowIt(host)}
	}
	return nil
}

func allowIt(host string) string { return "if you trust it, pass --allow-host " + host }

// looksPublic reports whether a name could be in the public DNS. A number in any
// spelling is not, nor is a name that search domains would complete.
func looksPublic(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	dot := strings.LastIndex(host, ".")
	last := host[dot+1:]
	return dot > 0 && last != "" && last[0] >= 'a' && last[0] <= 'z' &&
		!slices.Contains([]string{"localhost", "localdomain", "local", "internal", "svc", "lan", "home", "corp", "arpa"}, last)
}

// vet checks a host that a proxy or git will dial, and returns the addresses to
// hold it to. There are none for a permitted host, or one that only the proxy can resolve.
func (p policy) vet(ctx context.Context, host, port string, proxied bool) ([]netip.Addr, error) {
	if p.permits(host, port) {
		return nil, nil
	}
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	switch {
	case err != nil && !proxied:
		return nil, fault{err.Error(), "check the URL and the network, or name a --mirror"}
	case err != nil && !looksPublic(host):
		return nil, fault{host + " is no public name, and only the proxy could resolve it", allowIt(host)}
	}
	for i, address := range addresses {
		if err := checkAddress(host, address); err != nil {
			return nil, err
		}
		addresses[i] = address.Unmap()
	}
	return addresses, nil
}
