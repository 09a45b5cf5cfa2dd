tags:
  - { name: subscriptions, description: "Durable subscriptions, which their owners pull, and webhooks, which Cairn pushes." }

paths:
  /api/v1/tenants/{tenant}/subscriptions:
    parameters:
      - &subscribedTenant
        name: tenant
        in: path
        required: true
        description: A tenant of which the caller is a member or, for operators, `.cluster` for the events of no tenant.
        schema: { type: string }
    get:
      operationId: listSubscriptions
      tags: [subscriptions]
      summary: List one's own subscriptions with their lag or, as an admin, all
      responses:
        "200":
          description: The subscriptions and webhooks, by name.
          content:
            application/json:
              schema:
                type: object
                required: [subscriptions]
                properties: { subscriptions: { type: array, items: &subscriptionSchema { $ref: "#/components/schemas/Subscription" } } }
        "404": *notFound
        default: *problem
  /api/v1/tenants/{tenant}/subscriptions/{name}:
    parameters: &ofSubscription
      - *subscribedTenant
      - &subscriptionName { name: name, in: path, required: true, description: The subscription's name., schema: { type: string } }
    put:
      operationId: putSubscription
      tags: [subscriptions]
      summary: Make a subscription that starts now, or change one
      description: >-
        A change keeps the position. Any member can own a subscription, and admins can own webhooks.
        A tenant can have 1,000, of which 200 are one user's and 100 are webhooks.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [topics]
              properties:
                topics: { type: array, minItems: 1, maxItems: 100, items: { type: string }, description: "Patterns, with the wildcards `*` and `>` of NATS." }
                url: { type: string, maxLength: 2000, description: "Makes it a webhook: each event is posted here, signed as Standard Webhooks says." }
                new_secret: { type: boolean, description: Replace the webhook's secret. }
                take_over: { type: boolean, description: "Become the owner of another user's, as an admin. A webhook gets a new secret." }
      responses:
        "200": &aSubscription { description: The subscription., content: { application/json: { schema: *subscriptionSchema } } }
        "404": *notFound
        "409": *conflict
        "413": *tooLarge
        default: *problem
    get:
      operationId: getSubscription
      tags: [subscriptions]
      summary: Describe a subscription
      description: &ownerOrAdmin For its owner and the tenant's admins.
      responses:
        "200": *aSubscription
        "404": *notFound
        default: *problem
    delete:
      operationId: deleteSubscription
      tags: [subscriptions]
      summary: Delete a subscription
      description: *ownerOrAdmin
      responses:
        "204": { description: It is gone. }
        "404": *notFound
        default: *problem
  /api/v1/tenants/{tenant}/subscriptions/{name}/messages:
    parameters: *ofSubscription
    get:
      operationId: pullMessages
      tags: [subscriptions]
      summary: Get the oldest events that are not acknowledged
      description: For its owner. Each repository's events come in order. One answer covers up to 32 repositories and about 4 MiB.
      parameters:
        - { name: wait, in: query, description: Seconds to wait while there is none. More than 300 counts as 300., schema: { type: integer, minimum: 0, default: 0 } }
        - { name: limit, in: query, description: "The most events. More than 10,000 counts as 10,000.", schema: { type: integer, minimum: 1, default: 1000 } }
      responses:
        "200":
          description: The events, or none once the wait is over.
          content:
            application/json:
              schema:
                type: object
                required: [messages, cursor]
                properties:
                  messages: { type: array, items: { $ref: "#/components/schemas/Event" } }
                  cursor: { type: string, description: Acknowledges all of them. }
        "404": *notFound
        "409": *conflict
        default: *problem
  /api/v1/tenants/{tenant}/subscriptions/{name}/ack:
    parameters: *ofSubscription
    post:
      operationId: acknowledge
      tags: [subscriptions]
      summary: Acknowledge the events of a pull
      description: For its owner. A cursor that is used twice changes nothing. One from before a rewind or a restore gets 409.
      requestBody:
        required: true
        content: { application/json: { schema: { type: object, required: [cursor], properties: { cursor: { type: string } } } } }
      responses:
        "204": { description: They will not come again. }
        "404": *notFound
        "409": *conflict
        default: *problem
  /api/v1/tenants/{tenant}/subscriptions/{name}/rewind:
    parameters: *ofSubscription
    post:
      operationId: rewindSubscription
      tags: [subscriptions]
      summary: Move a subscription back or forward
      description: *ownerOrAdmin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [to]
              properties: { to: { type: string, description: "`start`, `now`, or a time in RFC 3339. Events from that time on come next." } }
      responses:
        "200": *aSubscription
        "404": *notFound
        default: *problem
  /api/v1/tenants/{tenant}/subscriptions/{name}/deliveries:
    parameters: *ofSubscription
    get:
      operationId: listDeliveries
      tags: [subscriptions]
      summary: Read a webhook's delivery log
      description: For the tenant's admins.
      responses:
        "200":
          description: Those under way and the last 100 that are finished, the latest first.
          content:
            application/json:
              schema:
                type: object
                required: [deliveries]
                properties: { deliveries: { type: array, items: { $ref: "#/components/schemas/Delivery" } } }
        "404": *notFound
        "409": *conflict
        default: *problem
  /api/v1/tenants/{tenant}/subscriptions/{name}/deliveries/{id}/redeliver:
    parameters: &ofDelivery
      - *subscribedTenant
      - *subscriptionName
      - { name: id, in: path, required: true, description: The id that the log lists., schema: { type: integer, format: int64 } }
    post:
      operationId: redeliver
      tags: [subscriptions]
      summary: Send a finished delivery once more, or try a failing one now
      description: For the tenant's admins. Up to 20 redeliveries can wait.
      responses:
        "202": { description: The log will show the outcome. }
        "404": *notFound
        "409": *conflict
        default: *problem
  /api/v1/tenants/{tenant}/subscriptions/{name}/deliveries/{id}/skip:
    parameters: *ofDelivery
    post:
      operationId: skipDelivery
      tags: [subscriptions]
      summary: Give up the delivery that is being retried
      description: For the tenant's admins.
      responses:
        "204": { description: The webhook goes on with the next event. }
        "404": *notFound
        "409": *conflict
        default: *problem

components:
  schemas:
    Subscription:
      type: object
      required: [name, owner, topics, created, state, lag, lag_exact]
      properties:
        name: { type: string }
        owner: { type: string }
        topics: { type: array, items: { type: string } }
        url: { type: string, description: Of a webhook. }
        secret: { type: string, description: "A webhook's signing secret, only in the answer that makes it." }
        created: *time
        state:
          type: string
          enum: [active, stopped, retrying, paused]
          description: It is `stopped` while its owner lacks access, and a webhook is `paused` after a 410.
        detail: { type: string, description: Why it is not active. }
        lag: { type: integer, format: int64, description: How many events wait. }
        lag_exact: { type: boolean, description: "If false, not all were examined, and `lag` is an upper bound." }
        oldest: { <<: *time, description: The time of the oldest event that waits. }
        acknowledged: { <<: *time, description: When it last took an event. }
    Delivery:
      type: object
      required: [id, message_id, journal, sequence, topic, state, attempts, time, duration_ms]
      properties:
        id: { type: integer, format: int64 }
        message_id: { type: string, description: The `webhook-id` header. }
        journal: { type: string, description: The id of the event's repository or ledger. }
        sequence: *sequence
        topic: { type: string }
        repo: { type: string }
        path: { type: string, description: Its first 200 characters. }
        redelivery: { type: boolean }
        state: { type: string, enum: [delivered, retrying, skipped, queued, failed], description: "The last two are for redeliveries, which are tried once." }
        attempts: { type: integer }
        time: { <<: *time, description: Of the last attempt. }
        duration_ms: { type: integer, format: int64 }
        status: { type: integer, description: The receiver's answer. }
        error: { type: string }
        next: { <<: *time, description: When it is tried again. }
