package topics

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// census holds each event of a cluster to its schema in the registry, and to that in the AsyncAPI document.
type census struct {
	*testing.T
	*tc.Cluster
	stream  *tc.Stream
	schemas map[string][]*jsonschema.Schema
	unseen  map[string]bool
}

func newCensus(t *testing.T, c *tc.Cluster) *census {
	s := &census{t, c, c.Admin.Events(t, everything), map[string][]*jsonschema.Schema{}, map[string]bool{}}
	ok(t, register(c.Admin, builds, ""))
	var registry struct {
		Topics []struct {
			Name, Tenant string
			Schema       json.RawMessage
		}
	}
	c.Admin.Get(tc.API+"/topics").Want(t, http.StatusOK).JSON(t, &registry)
	inAsyncAPI := schemasIn(t, c.Admin.Get(tc.API+"/asyncapi.json").Want(t, http.StatusOK).Text())
	for _, topic := range registry.Topics {
		require.Regexp(t, `^cairn\.[a-z]+\.[a-z]+\.v1\.[a-z]+$`, topic.Name)
		require.NotContains(t, s.unseen, topic.Name)
		id := strings.TrimSuffix(topic.Name+"."+topic.Tenant, ".")
		s.schemas[topic.Name] = []*jsonschema.Schema{schemasIn(t, string(topic.Schema))(""), inAsyncAPI("/components/messages/" + id + "/payload")}
		s.unseen[topic.Name] = true
	}
	return s
}

// await checks events until there has been one of each topic, given without cairn. and its version.
func (s *census) await(topics ...string) {
	s.Helper()
	for _, short := range topics {
		at := strings.LastIndex(short, ".")
		topic := "cairn." + short[:at] + ".v1" + short[at:]
		require.Contains(s, s.schemas, topic)
		for s.unseen[topic] {
			s.check(s.stream.Next(s))
		}
	}
}

func (s *census) check(e tc.Event) {
	require.Contains(s, s.schemas, e.Topic, "a topic is not in the registry")
	message := parse(s.T, e.Data).(tc.Object)
	for _, schema := range s.schemas[e.Topic] {
		assert.NoError(s, schema.Validate(message), e.Data)
		assert.Subset(s, slices.Collect(maps.Keys(schema.Properties)), slices.Collect(maps.Keys(message)), "the schema lacks a field of %s", e.Data)
		assert.Error(s, schema.Validate(tc.Object{"topic": e.Topic}))
	}
	delete(s.unseen, e.Topic)
}

func TestARealEventOfEveryTopicFitsItsSchema(t *testing.T) {
	t.Parallel()
	c := tc.New(t, tc.Options{Args: []string{"--allow-import-from", os.TempDir()}})
	require.NoError(t, c.Nodes[0].Start())
	s := newCensus(t, c)
	ana := s.accounts()
	s.assets(ana)
	s.requests(ana)
	s.groups()
	s.repositories()
	s.jobs()
	s.blocks()
	ok(t, publish(c.Admin, builds), c.Admin.Delete(topicPath(builds)))
	require.NoError(t, c.Nodes[1].Start())
	s.unseen["cairn.system.node.v1.up"] = true // the first node's may have come
	s.await("system.node.up")
	require.NoError(t, c.Nodes[1].Stop())
	for len(s.unseen) > 0 {
		t.Log("waiting for", slices.Sorted(maps.Keys(s.unseen)))
		s.check(s.stream.Next(t))
	}
}

func (s *census) accounts() (ana tc.Client) {
	ana, admin := s.AddUser(s, "ana", "default", "viewer"), s.Admin
	token := admin.Post(tc.API+"/users/ana/tokens", `{"name":"spare"}`).Field(s, "id")
	ok(s.T,
		admin.Delete(tc.API+"/users/ana/tokens/"+token),
		admin.Patch(tc.API+"/users/ana", `{"full_name":"Ana Lima"}`),
		admin.Put(tc.API+"/users/ana/password", `{"password":"correct horse"}`),
		admin.Delete(inDefault+"/members/ana"),
		admin.Put(inDefault+"/members/ana", `{"role":"viewer"}`),
		admin.Put(inDefault+"/members/ana", `{"role":"editor"}`),
		admin.Post(tc.API+"/tenants", `{"name":"acme"}`),
		admin.Put(tc.API+"/maintenance", `{"read_only":true}`),
		admin.Put(tc.API+"/maintenance", `{"read_only":false}`),
	)
	s.tenantPolicy()
	return ana
}

func (s *census) tenantPolicy() {
	admin, brief := s.Admin, tc.API+"/tenants/brief"
	ok(s.T,
		admin.Post(tc.API+"/tenants", `{"name":"brief"}`), admin.Patch(brief, `{"max_file_bytes":5}`),
		admin.Delete(brief), admin.Post(brief+"/restore", nil), admin.Delete(brief),
	)
	s.await("tenant.policy.update", "tenant.lifecycle.delete", "tenant.lifecycle.restore") // they go with the tenant
	ok(s.T, admin.Post(brief+"/erase", nil), admin.Put(tc.API+"/styles/brand", `{"light_css":""}`), admin.Delete(tc.API+"/styles/brand"))
}

func (s *census) assets(ana tc.Client) {
	r := s.AddRepo(s, "default", "loans")
	change := func(changes string) tc.Response { return ana.Post(r.Path+"/commits", `{"changes":[`+changes+`]}`) }
	ok(s.T,
		change(`{"op":"put","path":"a","content":"1"},{"op":"put","path":"b","content":"2"},{"op":"mkdir","path":"kept"}`),
		change(`{"op":"put","path":"a","content":"3","if_match":"*"},{"op":"move","from":"b","path":"c"},{"op":"move","from":"kept","path":"moved"}`),
		change(`{"op":"delete","path":"c"},{"op":"delete","path":"moved"}`),
		change(`{"op":"mkdir","path":"empty"}`),
		ana.Post(r.Path+"/branches", `{"name":"draft"}`),
		s.Admin.Patch(r.Path, `{"default_branch":"draft"}`),
		s.Admin.Patch(r.Path, `{"default_branch":"main"}`),
		ana.Delete(r.Path+"/branches/draft"),
		ana.Put(r.At("locks", "a")+"?ttl=forever", nil),
		s.Admin.Post(r.At("lock-requests", "a"), nil),
		s.Admin.Delete(r.At("lock-requests", "a")),
		ana.Delete(r.At("locks", "a")),
		ana.Put(r.At("locks", "brief")+"?ttl=1", nil),
	)
	for _, path := range []string{"a", ""} {
		comment := r.At("comments", path) + "?id=" + ana.Post(r.At("comments", path), `{"text":"Why?"}`).Field(s, "id")
		ok(s.T,
			ana.Patch(comment, `{"text":"How?"}`),
			ana.Delete(comment),
			ana.Patch(r.At("notes", path), `{"description":"Rates","add_tags":["risk"]}`),
			ana.Patch(r.At("notes", path), `{"remove_tags":["risk"]}`),
		)
	}
	ana.Bash(s.T, fmt.Sprintf(`git clone -q %q .; chmod +x empty/.cairnkeep
		git -c user.name=Ana -c user.email=ana@example.com commit -qam Keep; git push -q`, r.Dir))
	s.await("content.folder.update", "content.lock.expire")
	ana.Bash(s.T, fmt.Sprintf(`git -C %q update-ref refs/heads/main main~1`, r.Dir))
	s.await("content.branch.reset")
}

func (s *census) repositories() {
	old, admin := s.Repo("default", "old"), s.Admin
	ok(s.T, admin.Patch(s.AddRepo(s, "default", "young").Path, `{"name":"old"}`), admin.Delete(old.Path))
	trashed := inDefault + "/trash/" + admin.Get(inDefault+"/trash").Column(s, "repos", "id")[0]
	ok(s.T, admin.Post(trashed+"/restore", nil), admin.Delete(old.Path))
	s.await("content.repo.rename", "content.repo.delete", "content.repo.restore") // they go with the repository
	ok(s.T, admin.Delete(trashed))
}

func (s *census) jobs() {
	admin, source := s.Admin, s.TempDir()
	admin.Bash(s.T, fmt.Sprintf(`git clone -q --bare %q %q; git init -q --bare %q`, s.Repo("default", "loans").Dir, source+"/good", source+"/bad"))
	require.NoError(s, os.WriteFile(source+"/bad/refs/heads/main", []byte(strings.Repeat("1", 40)+"\n"), 0o600))
	for _, name := range []string{"good", "bad"} {
		ok(s.T, admin.Post(inDefault+"/imports", tc.Object{"name": name, "url": source + "/" + name}))
	}
	s.await("job.import.done", "job.import.fail")
	backup := []string{"backup", filepath.Join(s.TempDir(), "backup"), "--git-dir", s.Path()}
	tc.NewShell(s.T).Must(backup...)
	tc.NewShell(s.T).Run(backup...).Want(1, "not empty")

	sound, damaged := s.AddRepo(s, "default", "sound"), s.AddRepo(s, "default", "damaged")
	for i := range 256 {
		ok(s.T, admin.Put(sound.At("locks", fmt.Sprint(i)), nil), admin.Put(damaged.At("locks", fmt.Sprint(i)), nil))
		if i == 200 {
			segments, _ := filepath.Glob(damaged.Dir + "/cairn/journal/*/2")
			require.NoError(s, os.WriteFile(segments[0], []byte("spoilt"), 0o600))
		}
	}
	s.await("job.upkeep.done", "job.upkeep.fail")
}

// The test above cannot know of a topic whose event it does not cause.
func TestEveryTopicInTheSourceIsInTheRegistryAndTheManual(t *testing.T) {
	t.Parallel()
	registered, found := listed(t, tc.Start(t, tc.Options{Nodes: 1}).Admin), 0
	literal := regexp.MustCompile(`"(cairn\.(\w+)\.\w+\.v\d+\.\w+)"`)
	require.NoError(t, filepath.WalkDir("../../..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, match := range literal.FindAllStringSubmatch(string(source), -1) {
			if found++; match[2] != "custom" {
				assert.Contains(t, registered, match[1], path)
			}
		}
		return err
	}))
	require.Positive(t, found)
	manual := tc.Doc(t, "events.md")
	for _, topic := range registered {
		at := strings.LastIndex(topic, ".") + 1
		assert.True(t, regexp.MustCompile("`"+topic[len("cairn."):at]+"` \\|[^|]*`"+topic[at:]+"`").MatchString(manual), "the manual lacks %s", topic)
	}
}
