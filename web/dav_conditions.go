package web

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/web/dav"
)

// checker returns the test of the request's preconditions, or nil if it has none.
// It may run after the request has ended, so it reads no header then.
func (r *davRequest) checker() (_ func(repo.Drive) error, err error) {
	ifMatch, ifNoneMatch := r.ifMatch(), versions(strings.Join(r.Request().Header.Values("If-None-Match"), ","))
	if method := r.Request().Method; method == get || method == http.MethodHead {
		ifMatch, ifNoneMatch = "", "" // they are the download's
	} else if ifMatch == "" {
		ifMatch, err = r.unmodifiedVersion()
	}
	if err != nil || ifMatch == "" && ifNoneMatch == "" && len(r.conditions) == 0 {
		return nil, err
	}
	tagged := map[string][]string{} // a resource on another drive has no path, and no lock or version
	for _, list := range r.conditions {
		if at, err := r.resolve(list.Resource); list.Resource != "" && err == nil {
			tagged[list.Resource] = []string{at}
		}
	}
	return func(d repo.Drive) error {
		item, err := d.Find(r.path)
		switch {
		case err != nil:
			return err
		case ifMatch != "" && !hasVersion(item, ifMatch):
			return errChanged(r.path)
		case ifNoneMatch != "" && hasVersion(item, ifNoneMatch):
			return repo.Errorf(repo.ErrStale, "%q exists already. Choose another name, or leave out If-None-Match.", r.path)
		}
		return r.checkIf(d, tagged)
	}, nil
}

// unmodifiedVersion returns the version that If-Unmodified-Since stands for, if any.
// A file's time may take a walk through history, which is too slow for the repository's lock.
func (r *davRequest) unmodifiedVersion() (string, error) {
	var since time.Time
	if text := r.Request().Header.Get("If-Unmodified-Since"); text != "" {
		since, _ = http.ParseTime(text) // HTTP says to ignore one that is no time
	}
	if since.IsZero() {
		return "", nil
	}
	item, err := r.drive.Find(r.path)
	if err != nil || !item.Exists() {
		return "", err
	}
	times, err := r.drive.Modified(r.ctx, item)
	if err == nil && times[0].Unix() > since.Unix() {
		err = errChanged(r.path)
	}
	return item.ID.String(), err
}

func errChanged(path string) error {
	return repo.Errorf(repo.ErrStale, "%q has changed or gone since you read it. Read it again, and apply your change to that version.", path)
}

func hasVersion(item repo.Item, ids string) bool {
	if ids == repo.AnyVersion {
		return item.Exists()
	}
	return item.Type != "" && slices.Contains(strings.Split(ids, ","), item.ID.String())
}

func (r *davRequest) checkIf(d repo.Drive, tagged map[string][]string) error {
	for _, list := range r.conditions {
		paths := tagged[list.Resource]
		if list.Resource == "" {
			paths = []string{r.path}
		}
		if list.Holds(func(c dav.Condition) bool {
			return slices.ContainsFunc(paths, func(at string) bool {
				if c.Token == "" {
					item, err := d.Find(at)
					return err == nil && hasVersion(item, versions(c.ETag))
				}
				// Clients also present the destination's token without saying so.
				return d.Bears(holdOf(c.Token), at) || list.Resource == "" && r.destination != "" && d.Bears(holdOf(c.Token), r.destination)
			})
		}) {
			return nil
		}
	}
	if len(r.conditions) == 0 {
		return nil
	}
	return repo.Errorf(repo.ErrStale, "No list of the If header holds: the lock has ended, or the file has changed. Lock it or read it again.")
}

// checkRead tests the preconditions of a call that takes no turn.
func (r *davRequest) checkRead() error {
	if r.drive.Check == nil {
		return nil
	}
	return r.drive.Check(r.drive)
}
