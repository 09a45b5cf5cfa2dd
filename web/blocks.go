package web

import (
	"context"
	"net/http"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/audit"
)

const inBlocks = api + "/blocks"

var blockRoutes = []route{
	{get, inBlocks + "/domains", user, listDomains},
	{get, inBlocks + "/receipts", user, listReceipts},
	{post, inBlocks + "/receipts", user, collectBlocks},
	{get, inBlocks + "/receipts/:id", user, getReceipt},
	{post, inBlocks + "/receipts/:id/restore", user, restoreBlocks},
	{post, inBlocks + "/receipts/:id/purge", user, purgeBlocks},
	{get, inBlocks + "/scrub", user, getScrub},
	{post, inBlocks + "/scrub", user, startScrub},
}

func listDomains(r *request) error {
	if err := r.caller.MustOperate(); err != nil {
		return err
	}
	limit, err := r.number("limit", 50, 1, 1000)
	if err != nil {
		return err
	}
	domains, next, err := r.Dir.Domains(r.ctx, r.query.Get("q"), r.query.Get("cursor"), limit)
	answer := object{"domains": domains, "sharing": r.Dir.SharesBlocks()}
	if next != "" {
		answer["next"] = next
	}
	return r.answer(http.StatusOK, answer, err)
}

func listReceipts(r *request) error {
	if err := r.caller.MustOperate(); err != nil {
		return err
	}
	receipts, err := r.Dir.Receipts(r.ctx)
	return r.answer(http.StatusOK, object{"receipts": receipts}, err)
}

func getReceipt(r *request) error {
	if err := r.caller.MustOperate(); err != nil {
		return err
	}
	receipt, err := r.Dir.Receipt(r.ctx, r.param("id"))
	return r.answer(http.StatusOK, receipt, err)
}

func collectBlocks(r *request) error {
	if err := r.caller.MustOperate(); err != nil {
		return err
	}
	body := struct {
		Domain string `json:"domain"`
		Window int32  `json:"window"`
	}{Window: int32(repo.DefaultBlockWindow / time.Second)}
	if err := r.decode(&body); err != nil {
		return err
	}
	receipt, err := r.Dir.Collect(r.ctx, body.Domain, time.Duration(body.Window)*time.Second, r.caller.User().Name)
	return r.answerStep(http.StatusCreated, "blocks.collect", receipt, err)
}

func restoreBlocks(r *request) error { return r.closeReceipt("blocks.restore", r.Dir.RestoreBlocks) }

func purgeBlocks(r *request) error { return r.closeReceipt("blocks.purge", r.Dir.PurgeBlocks) }

func (r *request) closeReceipt(action string, step func(ctx context.Context, id, actor string) (repo.Receipt, error)) error {
	if err := r.caller.MustOperate(); err != nil {
		return err
	}
	receipt, err := step(r.ctx, r.param("id"), r.caller.User().Name)
	return r.answerStep(http.StatusOK, action, receipt, err)
}

func (r *request) answerStep(status int, action string, receipt repo.Receipt, err error) error {
	if err != nil {
		return err
	}
	if err := r.caller.Audit(audit.Entry{Kind: audit.Policy, Action: action, Target: receipt.ID, Detail: receipt.Domain}); err != nil {
		r.Log.Warn("cannot audit a step of collecting blocks", "receipt", receipt.ID, "error", err) // it is taken, and its event says so
	}
	return r.JSON(status, receipt)
}

func getScrub(r *request) error {
	if err := r.caller.MustOperate(); err != nil {
		return err
	}
	return r.answerScrub(http.StatusOK)
}

func startScrub(r *request) error {
	if err := r.caller.MustOperate(); err != nil {
		return err
	}
	if err := r.Dir.StartScrub(r.ctx); err != nil {
		return err
	}
	return r.answerScrub(http.StatusAccepted)
}

func (r *request) answerScrub(status int) error {
	pass, damage, err := r.Dir.Scrub(r.ctx)
	return r.answer(status, struct {
		repo.Scrub
		Damage []repo.Damage `json:"damage"`
	}{pass, damage}, err)
}
