// Package fetch fills the store. It is the only package that makes connections,
// and it takes every reference, and all that a server sends, to be a stranger's.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/prunelint/prunelint/internal/memo"
	"github.com/prunelint/prunelint/internal/store"
	"github.com/prunelint/prunelint/internal/upstream"
)

// The variables that stand in for --allow-host and --mirror. The command reads them.
const (
	AllowHostsVariable = "PRUNELINT_ALLOW_HOSTS"
	MirrorsVariable    = "PRUNELINT_MIRRORS"
)

// Options come from flags and the environment, never from a repository.
type Options struct {
	// AllowHosts may have any address. Each is HOST or HOST:PORT.
	AllowHosts []string
	// Mirrors are each FROM=TO.
	Mirrors []string
	// Refresh resolves afresh whatever is not a pin.
	Refresh bool
	// Progress, if set, is called as each Ref of a Fetch ends, one call at a time.
	Progress func(done, total int)
}

// Result is what became of a Ref.
type Result struct {
	Ref   upstream.Ref
	Entry store.Entry
	// Fetched is set if this Fetcher asked a server for it.
	Fetched bool
	// Err names the source, the cause and the way out. What was stored before stays.
	Err error
}

// limits bound what one source may take. Sizes are in bytes.
type limits struct {
	index, archive, chart, clone, tree, files int64
	// backoff is the first wait before a retry, and wait the longest that a server may ask for.
	backoff, wait, source time.Duration
}

const parallel, attempts = 8, 5

// Fetcher asks for each Ref and each index once, however often Fetch is called.
type Fetcher struct {
	store   *store.Store
	options Options
	policy  policy
	limits  limits
	client  *http.Client
	proxy   func(*http.Request) (*url.URL, error)

	helmRepositories func() ([]helmRepository, error)
	results          memo.Map[upstream.Ref, Result]
	indexes          memo.Fallible[string, index]
	transports       memo.Fallible[route, *http.Transport]
	logins           memo.Fallible[string, auth.Credential]
	// parsing admits one index at a time, as a large one takes much memory.
	parsing sync.Mutex
}

// New returns a Fetcher that fills s. An error is a fault in the options.
func New(s *store.Store, options Options) (*Fetcher, error) {
	policy, err := newPolicy(options)
	if err != nil {
		return nil, err
	}
	f := &Fetcher{
		store: s, options: options, policy: policy, proxy: http.ProxyFromEnvironment,
		helmRepositories: sync.OnceValues(readHelmRepositories),
		limits: limits{
			index: 200 << 20, archive: 200 << 20, chart: 100 << 20, clone: 1 << 30, tree: 1 << 30, files: 500_000,
			backoff: 500 * time.Millisecond, wait: 2 * time.Minute, source: 15 * time.Minute,
		},
	}
	f.client = &http.Client{Transport: guarded{f}, CheckRedirect: checkRedirect}
	return f, nil
}

// Fetch stores the sources in parallel, and returns a Result for each, in order.
func (f *Fetcher) Fetch(ctx context.Context, refs []upstream.Ref) []Result {
	results := make([]Result, len(refs))
	var group errgroup.Group
	group.SetLimit(parallel)
	var reporting sync.Mutex
	done := 0
	for i, ref := range refs {
		group.Go(func() error {
			results[i] = f.results.Get(ref, func() Result { return f.result(ctx, ref) })
			reporting.Lock()
			defer reporting.Unlock()
			if done++; f.options.Progress != nil {
				f.options.Progress(done, len(refs))
			}
			return nil
		})
	}
	_ = group.Wait() // errors are in the results
	return results
}

func (f *Fetcher) result(ctx context.Context, ref upstream.Ref) Result {
	entry, err := f.store.Lookup(ref)
	if err == nil && (entry.Pin || !f.options.Refresh) && f.store.Intact(entry) {
		return Result{Ref: ref, Entry: entry}
	}
	ctx, cancel := context.WithTimeout(ctx, f.limits.source)
	defer cancel()
	if err = f.store.Prepare(); err == nil {
		entry, err = f.download(ctx, ref)
	}
	if err == nil {
		return Result{Ref: ref, Entry: entry, Fetched: true}
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fault{fmt.Sprintf("it took longer than the limit of %v", f.limits.source), tryAgain}
	}
	return Result{Ref: ref, Err: errors.New(scrub(fmt.Sprintf("cannot fetch %v: %s", ref, explain(err, ref.Kind))))}
}

// content is a source that is not yet stored, as store.Put takes it.
type content struct {
	store.Entry
	data []byte
	// mediaType is set for a layer from a registry.
	mediaType string
}

func (f *Fetcher) download(ctx context.Context, ref upstream.Ref) (store.Entry, error) {
	get := map[upstream.Kind]func(context.Context, upstream.Ref) (content, error){
		upstream.RepositoryChart: f.repositoryChart, upstream.RegistryChart: f.registryChart,
		upstream.Artifact: f.artifact, upstream.ArtifactChart: f.artifact, upstream.Git: f.git, upstream.File: f.file,
	}[ref.Kind]
	if get == nil {
		return store.Entry{}, fault{fmt.Sprintf("%q is no kind of source", ref.Kind), correctIt}
	}
	got, err := get(ctx, ref)
	if err == nil && ref.Kind.IsChart() {
		got.File, err = f.chartFile(got.data)
	}
	if err != nil {
		return store.Entry{}, err
	}
	return f.store.Put(ref, got.Entry, got.data)
}

// retry calls try until it gives an answer that is not worth asking for again.
func retry[T any](ctx context.Context, l limits, try func() (T, error)) (T, error) {
	for attempt := 1; ; attempt++ {
		answer, err := try()
		var again *transient
		switch {
		case !errors.As(err, &again):
			return answer, err
		case attempt == attempts:
			return answer, fault{fmt.Sprintf("%s, at the last of %d attempts", again.cause, attempts), tryAgain}
		case again.after > l.wait:
			return answer, fault{fmt.Sprintf("%s and asks for a wait of %v", again.cause, again.after.Round(time.Second)), "try again then, log in for a higher rate limit, or name a --mirror"}
		}
		select {
		case <-time.After(cmp.Or(again.after, l.backoff<<(attempt-1))):
		case <-ctx.Done():
			return answer, ctx.Err()
		}
	}
}

// readAll reads at most limit bytes, and none if a larger size is declared.
func readAll(r io.Reader, what string, declared, limit int64) ([]byte, error) {
	if declared > limit {
		return nil, tooLarge(what, limit)
	}
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, tooLarge(what, limit)
	}
	return data, err
}
