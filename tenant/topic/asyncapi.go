package topic

import (
	"net/url"
	"strings"
)

// AsyncAPI returns an AsyncAPI 3.0 document of topics, in which the addresses are subjects on NATS.
func AsyncAPI(topics []Topic) (map[string]any, error) {
	channels, operations, messages := object{}, object{}, object{}
	for _, t := range topics {
		id, address := t.Name, t.Name+".{tenant}.{repo}"
		parameters := object{
			"tenant": object{"description": "The event's tenant, or _ if it has none."},
			"repo":   object{"description": "The event's repository, or _ if it has none."},
		}
		if t.Tenant != "" { // two tenants may each have a topic of one name
			id += "." + escapeID(t.Tenant)
			parameters["tenant"] = object{"enum": []string{t.Tenant}}
		}
		schema, err := decode(t.Schema)
		if err != nil {
			return nil, err
		}
		message, channel := "/components/messages/"+id, "/channels/"+id
		messages[id] = object{"name": t.Name, "payload": nest(schema, message+"/payload")}
		channels[id] = object{
			"address": address, "description": t.Description, "parameters": parameters, "x-policy": t.Policy,
			"messages": object{"event": object{"$ref": "#" + message}},
		}
		operations[id] = object{"action": "send", "channel": object{"$ref": "#" + channel}}
	}
	return object{
		"asyncapi": "3.0.0", "defaultContentType": "application/json",
		"info": object{
			"title": "Cairn's events", "version": "1",
			"description": "Streams, subscriptions, webhooks and JetStream all carry these messages. An address is a subject of the stream CAIRN_EVENTS.",
		},
		"channels": channels, "operations": operations, "components": object{"messages": messages},
	}, nil
}

// escapeID keeps to the characters that AsyncAPI allows in a key. A folder that was adopted as a tenant may have others.
func escapeID(name string) string {
	return strings.NewReplacer("%", ".", "~", ".7E", "+", ".20").Replace(url.QueryEscape(name))
}
