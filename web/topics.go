package web

import (
	"encoding/json"
	"net/http"

	"github.com/cairnrepo/cairn/tenant/topic"
)

const ofTopic = inTenant + "/topics/:topic"

// Beyond membership, a topic's policy decides.
var topicRoutes = []route{
	{get, api + "/topics", user, listTopics},
	{get, api + "/asyncapi.json", user, asyncAPI},
	{get, ofTopic, viewer, getTopic},
	{put, ofTopic, viewer, registerTopic},
	{del, ofTopic, viewer, deleteTopic},
	{post, ofTopic + "/messages", viewer, publishMessage},
	{get, inTenant + "/events", viewer, streamTenant},
	{get, api + "/cluster/events", user, streamCluster},
}

func listTopics(r *request) error {
	topics, err := r.Topics.List(r.ctx, r.caller, r.query.Get("tenant"))
	return r.answer(http.StatusOK, object{"topics": topics}, err)
}

func asyncAPI(r *request) error {
	topics, err := r.Topics.List(r.ctx, r.caller, r.query.Get("tenant"))
	if err != nil {
		return err
	}
	document, err := topic.AsyncAPI(topics)
	return r.answer(http.StatusOK, document, err)
}

func getTopic(r *request) error {
	found, err := r.Topics.Get(r.ctx, r.caller, r.tenant.Name, r.param("topic"))
	return r.answer(http.StatusOK, found, err)
}

func registerTopic(r *request) error {
	var body topic.Registration
	if err := r.decode(&body); err != nil {
		return err
	}
	registered, err := r.Topics.Register(r.ctx, r.caller, r.tenant.Name, r.param("topic"), body)
	return r.answer(http.StatusOK, registered, err)
}

func deleteTopic(r *request) error {
	return r.done(r.Topics.Delete(r.ctx, r.caller, r.tenant.Name, r.param("topic")))
}

func publishMessage(r *request) error {
	var data json.RawMessage
	if err := r.decode(&data); err != nil {
		return err
	}
	receipt, err := r.Topics.Publish(r.ctx, r.caller, r.tenant.Name, r.param("topic"), data)
	return r.answer(http.StatusCreated, receipt, err)
}
