package web

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/tenant"
)

const (
	inLFS   = inGit + "/info/lfs"
	lfsJSON = "application/vnd.git-lfs+json"

	lookupsAtOnce = 8
)

var lfsRoutes = []route{
	{post, inLFS + "/objects/batch", gitFetcher, lfsBatch},
	{get, inLFS + "/objects/:oid", gitFetcher, lfsDownload},
	{put, inLFS + "/objects/:oid", gitPusher, lfsUpload},
	{post, inLFS + "/verify", gitPusher, lfsVerify},
	{get, inLFS + "/locks", gitFetcher, lfsListLocks},
	{post, inLFS + "/locks", gitPusher, lfsLock},
	{post, inLFS + "/locks/verify", access{signedIn: true, role: tenant.Editor, basic: true, reads: true}, lfsVerifyLocks},
	{post, inLFS + "/locks/:id/unlock", gitPusher, lfsUnlock},
}

func (r *request) answerLFS(status int, body object) error {
	r.Response().Header().Set("Content-Type", lfsJSON)
	return r.JSON(status, body)
}

// lfsObject is a pointer as the protocol has it.
type lfsObject struct {
	OID  string `json:"oid"`
	Size int64  `json:"size"`
}

func parseOID(text string) (lfs.OID, error) {
	oid, ok := lfs.ParseOID(text)
	if !ok {
		return oid, invalid("%.80q is not an object id, which is a SHA-256 in 64 lower-case hex digits.", text)
	}
	return oid, nil
}

func (o lfsObject) pointer() (lfs.Pointer, error) {
	oid, err := parseOID(o.OID)
	if err == nil && o.Size < 0 {
		err = invalid("An object's size cannot be negative.")
	}
	return lfs.Pointer{OID: oid, Size: o.Size}, err
}

func lfsBatch(r *request) error {
	var body struct {
		Operation string      `json:"operation"`
		Transfers []string    `json:"transfers"`
		HashAlgo  string      `json:"hash_algo"`
		Objects   []lfsObject `json:"objects"`
	}
	err := r.decode(&body)
	switch {
	case err != nil:
	case body.HashAlgo != "" && body.HashAlgo != "sha256":
		err = repo.Errorf(repo.ErrConflict, "Cairn names objects by sha256 alone.")
	case len(body.Transfers) > 0 && !slices.Contains(body.Transfers, "basic"):
		err = invalid("Cairn has only the basic transfer. Offer it.")
	case body.Operation == "upload":
		if err = r.admit(gitPusher); err == nil {
			err = r.caller.MayChangeIn(r.tenant.Name)
		}
	case body.Operation != "download":
		err = invalid("operation must be download or upload.")
	}
	if err != nil {
		return err
	}
	answers := make([]object, len(body.Objects))
	var lookups errgroup.Group
	lookups.SetLimit(lookupsAtOnce)
	for i, o := range body.Objects {
		lookups.Go(func() (err error) {
			answers[i], err = r.planTransfer(o, body.Operation == "upload")
			return err
		})
	}
	if err := lookups.Wait(); err != nil {
		return err
	}
	if body.Operation == "upload" {
		if err := r.snapshot.Repo().MayTakeLarge(invited(body.Objects, answers)...); err != nil {
			return err
		}
	}
	return r.answerLFS(http.StatusOK, object{"transfer": "basic", "hash_algo": "sha256", "objects": answers})
}

// invited returns the objects that the answers of a batch ask to be transferred.
func invited(objects []lfsObject, answers []object) (pointers []lfs.Pointer) {
	for i, o := range objects {
		if p, err := o.pointer(); err == nil && answers[i]["actions"] != nil {
			pointers = append(pointers, p)
		}
	}
	return pointers
}

// planTransfer tells the client what to do about one object of a batch.
func (r *request) planTransfer(o lfsObject, uploading bool) (object, error) {
	answer := object{"oid": o.OID, "size": o.Size}
	refuse := func(status int, why error) (object, error) {
		answer["error"] = object{"code": status, "message": why.Error()}
		return answer, nil
	}
	p, err := o.pointer()
	if err != nil {
		return refuse(http.StatusUnprocessableEntity, err)
	}
	has, err := r.snapshot.Repo().HasLarge(p)
	switch {
	case err != nil || uploading && has:
	case has:
		answer["actions"] = object{"download": r.lfsAction("objects/" + o.OID)}
	case !uploading:
		return refuse(http.StatusNotFound, repo.NoLarge(p.OID))
	case r.snapshot.Repo().CheckFile(p.Size) != nil:
		return refuse(http.StatusUnprocessableEntity, r.snapshot.Repo().CheckFile(p.Size))
	default:
		answer["actions"] = object{"upload": r.lfsAction("objects/" + o.OID), "verify": r.lfsAction("verify")}
	}
	return answer, err
}

// lfsAction hands the caller's credentials back, or git lfs would send each file once without them.
func (r *request) lfsAction(call string) object {
	name := r.snapshot.Repo().Name()
	action := object{"href": strings.TrimSuffix(r.baseURL(), "/") + "/git/" + url.PathEscape(name.Tenant) + "/" + url.PathEscape(name.Repo) + ".git/info/lfs/" + call}
	if credentials := r.Request().Header.Get("Authorization"); credentials != "" {
		action["header"] = object{"Authorization": credentials}
	}
	return action
}

func lfsDownload(r *request) error {
	oid, err := parseOID(r.param("oid"))
	if err != nil {
		return err
	}
	content, _, err := r.snapshot.Repo().OpenLarge(oid)
	if err != nil {
		return err
	}
	defer content.Close()
	return r.serveContent(`"`+oid.String()+`"`, "application/octet-stream", content)
}

func lfsUpload(r *request) error {
	oid, err := parseOID(r.param("oid"))
	if err != nil {
		return err
	}
	content, err := r.snapshot.Repo().ReceiveLarge(lfs.Pointer{OID: oid, Size: r.Request().ContentLength}, r.body())
	if err != nil {
		return err
	}
	defer content.Close()
	if err := r.readmit(); err != nil {
		return err
	}
	return r.answer(http.StatusOK, nil, r.snapshot.Repo().Keep(content))
}

func lfsVerify(r *request) error {
	var body lfsObject
	if err := r.decode(&body); err != nil {
		return err
	}
	p, err := body.pointer()
	if err != nil {
		return err
	}
	has, err := r.snapshot.Repo().HasLarge(p)
	if err == nil && !has {
		err = repo.NoLarge(p.OID)
	}
	return r.answer(http.StatusOK, nil, err)
}
