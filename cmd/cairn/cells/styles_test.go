package cells_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/tenant/directory"
)

func hashOf(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func TestAStyleReachesEveryCell(t *testing.T) {
	t.Parallel()
	const (
		brand, globex, worn = tc.API + "/styles/brand", tc.API + "/tenants/globex", tc.API + "/tenants/globex/style"
		light, dark         = "body { color: #123 }\r\n", "body { color: #eef }"
		logo                = `<svg xmlns="http://www.w3.org/2000/svg"/>`
	)
	w := newWorld(t)
	addTenant(t, w.eu, "acme")
	addTenant(t, w.us, "globex")
	ana, bob := w.eu.AddUser(t, "ana", "acme", "viewer"), w.us.AddUser(t, "bob", "globex", "viewer")
	save := func(t *testing.T, css string) {
		w.eu.Admin.Put(brand, tc.Object{"light_css": css}).Want(t, http.StatusOK)
	}
	wears := func(t *testing.T, light, dark string) {
		t.Helper()
		for _, there := range w.everywhere(bob) {
			manifest := there.Get(worn).Want(t, http.StatusOK)
			for slot, css := range map[string]string{"light_hash": light, "dark_hash": dark} {
				require.Equal(t, hashOf(css), manifest.Field(t, slot))
				assert.Equal(t, css, there.Get(worn+"/"+hashOf(css)+".css").Want(t, http.StatusOK).Text())
			}
		}
	}
	wears(t, "", "")
	w.eu.Admin.Put(brand, tc.Object{"light_css": light, "dark_css": dark, "images": tc.Object{"logo": tc.Object{"content_base64": []byte(logo)}}}).Want(t, http.StatusOK)
	assert.Equal(t, "brand", w.us.Admin.Patch(globex, tc.Object{"style": "brand"}).Want(t, http.StatusOK).Field(t, "style"))
	wears(t, light, dark)

	t.Run("files are immutable, and their tenant's alone", func(t *testing.T) {
		image := bob.Get(worn+"/"+hashOf(logo)+".svg").Want(t, http.StatusOK)
		assert.Contains(t, image.Header.Get("Cache-Control"), "immutable")
		assert.Contains(t, image.Header.Get("Content-Security-Policy"), "sandbox")
		bob.With("If-None-Match", image.ETag()).Get(worn+"/"+hashOf(logo)+".svg").Want(t, http.StatusNotModified)
		for _, unknown := range []string{hashOf("other") + ".css", hashOf(light) + ".svg", "plain.css"} {
			missing := bob.Get(worn+"/"+unknown).Want(t, http.StatusNotFound)
			assert.Contains(t, missing.Field(t, "detail"), "has no file")
			assert.Equal(t, "no-store", missing.Header.Get("Cache-Control"))
		}
		ana.Get(worn).Want(t, http.StatusNotFound)
		ana.Get(tc.API+"/tenants/acme/style/"+hashOf(light)+".css").Want(t, http.StatusNotFound)
	})

	t.Run("what is refused changes nothing", func(t *testing.T) {
		withLogo := func(data string) tc.Object {
			return tc.Object{"light_css": "", "images": tc.Object{"logo": tc.Object{"content_base64": []byte(data)}}}
		}
		assert.Contains(t, w.eu.Admin.Put(brand, tc.Object{"light_css": "a{}", "dark_css": "\na{"}).Want(t, http.StatusBadRequest).Text(), "dark_css, line 2")
		assert.Contains(t, w.eu.Admin.Put(brand, withLogo(logo+strings.Repeat(" ", 512<<10))).Want(t, http.StatusRequestEntityTooLarge).Text(), "512 KiB")
		w.eu.Admin.Put(brand, withLogo(strings.Replace(logo, "/>", ` onload="a()"/>`, 1))).Want(t, http.StatusBadRequest)
		w.eu.Admin.Put(brand, tc.Object{"light_css": "", "images": tc.Object{"logo": tc.Object{"file": hashOf(light) + ".css"}}}).Want(t, http.StatusBadRequest)
		w.us.Admin.Patch(globex, tc.Object{"style": "absent", "max_file_bytes": 1}).Want(t, http.StatusBadRequest)
		assert.Equal(t, "0", bob.Get(globex).Field(t, "max_file_bytes"))
		assert.Contains(t, w.eu.Admin.Delete(brand).Want(t, http.StatusConflict).Text(), "cell us")
		assert.Contains(t, w.us.Admin.Delete(brand).Want(t, http.StatusConflict).Text(), "cell eu")
		assert.Contains(t, w.us.Admin.Put(brand, tc.Object{"light_css": "", "revision": 0}).Want(t, http.StatusConflict).Text(), "cell eu")
		wears(t, light, dark)
	})

	t.Run("the first page wears it", func(t *testing.T) {
		w.us.Admin.Put(tc.API+"/users/bob/password", tc.Object{"password": "correct horse"}).Want(t, http.StatusNoContent)
		cookie := cookieOf(t, w.us.Anonymous().Post(tc.API+"/session", tc.Object{"name": "bob", "password": "correct horse"}))
		for _, there := range w.everywhere(w.us.Anonymous()) {
			for _, page := range []string{"/", "/ui/globex/docs/a.txt"} {
				html := there.With("Cookie", cookie+"; cairn-tenant=acme").Get(page).Want(t, http.StatusOK).Text()
				assert.Contains(t, html, `href="`+worn+"/"+hashOf(light)+`.css"`)
				assert.Contains(t, html, hashOf(logo))
				assert.NotContains(t, there.Get(page).Text(), hashOf(light))
			}
		}
	})

	t.Run("streams hear of changes, and old bodies stay", func(t *testing.T) {
		events := bob.Via(w.eu.Nodes[1].URL).Events(t, tc.API+"/events?repo=globex/")
		require.Equal(t, "ready", events.Next(t).Type)
		assert.Equal(t, "gone", ana.Events(t, tc.API+"/events?repo=globex/").Next(t).Type)
		save(t, "a{}")
		assert.Equal(t, "style", events.Next(t).Type)
		wears(t, "a{}", "a{}")
		assert.Equal(t, dark, bob.Get(worn+"/"+hashOf(dark)+".css").Want(t, http.StatusOK).Text())
		bob.Get(worn+"/"+hashOf(logo)+".svg").Want(t, http.StatusOK)
	})

	t.Run("a rename keeps its tenants", func(t *testing.T) {
		w.eu.Admin.Patch(brand, tc.Object{"name": "house"}).Want(t, http.StatusOK)
		assert.Equal(t, "house", bob.Get(globex).Field(t, "style"))
		assert.Equal(t, "a{}", w.us.Admin.Get(tc.API+"/styles/house").Want(t, http.StatusOK).Field(t, "light_css"))
		w.us.Admin.Get(brand).Want(t, http.StatusNotFound)
		w.eu.Admin.Patch(tc.API+"/styles/house", tc.Object{"name": "brand"}).Want(t, http.StatusOK)
	})

	t.Run("losing the bucket changes no answer", func(t *testing.T) {
		for _, css := range []string{"b{}", "c{}"} {
			require.NoError(t, w.js.DeleteKeyValue(t.Context(), directory.BucketName))
			save(t, css)
			wears(t, css, css)
			w.settle(t)
		}
	})

	t.Run("it outlasts its cell, and another can take it over", func(t *testing.T) {
		key := w.eu.Admin.Get(tc.API+"/cluster").Field(t, "id") + "-style." + w.eu.Admin.Get(brand).Field(t, "id")
		for _, n := range w.eu.Nodes {
			require.NoError(t, n.Stop())
		}
		assert.Equal(t, "c{}", bob.Get(worn+"/"+bob.Get(worn).Field(t, "light_hash")+".css").Want(t, http.StatusOK).Text())

		// With no cell to put it right, an entry that is not the cell's own would stay.
		bucket, err := w.js.KeyValue(t.Context(), directory.BucketName)
		require.NoError(t, err)
		entry, err := bucket.Get(t.Context(), key)
		require.NoError(t, err)
		_, err = bucket.PutString(t.Context(), key, strings.ReplaceAll(string(entry.Value()), hashOf("c{}"), hashOf("e{}")))
		require.NoError(t, err)
		assert.Equal(t, hashOf(""), bob.Get(worn).Field(t, "light_hash"))
		_, err = bucket.Put(t.Context(), key, entry.Value())
		require.NoError(t, err)

		w.us.Admin.Put(brand, tc.Object{"light_css": "d{}"}).Want(t, http.StatusOK)
		assert.Equal(t, hashOf("d{}"), bob.On(1).Get(worn).Field(t, "light_hash"))
		bob.Get(worn+"/"+hashOf("c{}")+".css").Want(t, http.StatusOK)
	})
}
