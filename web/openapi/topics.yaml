tags:
  - { name: topics, description: "The kinds of event, and topics of your own." }

paths:
  /api/v1/topics:
    get:
      operationId: listTopics
      tags: [topics]
      summary: List the topics, with their schemas and policies
      description: Cairn's own come first, and then the custom ones that the caller has a right in.
      parameters: &topicsOfTenant
        - { name: tenant, in: query, description: "Only this tenant's custom topics, in place of those of all the caller's.", schema: { type: string } }
      responses:
        "200":
          description: The topics.
          content:
            application/json:
              schema: { type: object, required: [topics], properties: { topics: { type: array, items: &topicSchema { $ref: "#/components/schemas/Topic" } } } }
        "404": *notFound
        default: *problem
  /api/v1/asyncapi.json:
    get:
      operationId: asyncAPI
      tags: [topics]
      summary: Read the same as an AsyncAPI 3.0 document
      parameters: *topicsOfTenant
      responses:
        "200": { description: The document., content: { application/json: { schema: { type: object } } } }
        "404": *notFound
        default: *problem
  /api/v1/tenants/{tenant}/topics/{topic}:
    parameters: &ofTopic
      - $ref: "#/components/parameters/Tenant"
      - { name: topic, in: path, required: true, description: "A custom one is `cairn.custom.TYPE.vN.ACTION`.", schema: { type: string } }
    get:
      operationId: getTopic
      tags: [topics]
      summary: Read a topic
      x-role: viewer
      responses:
        "200": { description: The topic., content: &aTopic { application/json: { schema: *topicSchema } } }
        "404": *notFound
        default: *problem
    put:
      operationId: registerTopic
      tags: [topics]
      summary: Register or renew a topic
      description: A new one needs the role editor. To renew or change one needs the right to delete it.
      x-role: viewer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [data_schema]
              properties:
                data_schema: { description: "The JSON Schema of what is published, up to 64 KiB. It can refer only to its own parts." }
                description: { type: string, maxLength: 1000 }
                policy:
                  type: object
                  description: A rule that is left out stays as it is, which at first is for the owner and the tenant's admins.
                  properties: &topicRules
                    read: &topicRule { $ref: "#/components/schemas/TopicRule" }
                    publish: *topicRule
                    delete: *topicRule
                ttl: { type: integer, minimum: 0, description: "The seconds after which it expires unless it is renewed, or 0 for never." }
      responses:
        "200": { description: The topic., content: *aTopic }
        "409": { description: "`conflict`: it is registered with another schema.", content: *aProblem }
        "413": *tooLarge
        default: *problem
    delete:
      operationId: deleteTopic
      tags: [topics]
      summary: Delete a custom topic
      description: Its messages stay, and only admins can read them.
      x-role: viewer
      responses:
        "204": { description: It is deleted. }
        "404": *notFound
        default: *problem
  /api/v1/tenants/{tenant}/topics/{topic}/messages:
    parameters: *ofTopic
    post:
      operationId: publishMessage
      tags: [topics]
      summary: Publish a message
      description: The body, of up to 64 KiB, becomes the message's `data`. One that breaks the schema is a 400 with the reasons.
      x-role: viewer
      requestBody:
        required: true
        content: { application/json: { schema: {} } }
      responses:
        "201":
          description: It is on disk, at this place in the tenant's ledger.
          content: { application/json: { schema: { type: object, required: [sequence, epoch], properties: { sequence: *sequence, epoch: *epoch } } } }
        "404": *notFound
        "413": *tooLarge
        default: *problem
  /api/v1/tenants/{tenant}/events:
    parameters: [{ $ref: "#/components/parameters/Tenant" }]
    get:
      operationId: streamTenant
      tags: [events]
      summary: Follow a tenant from now on
      description: It carries what the caller may read, from all repositories and the ledger. It does not resume; a subscription does.
      x-role: viewer
      parameters: [*topicFilter]
      responses:
        "200": *events
        "404": *notFound
        default: *problem
  /api/v1/cluster/events:
    get:
      operationId: streamCluster
      tags: [events]
      summary: Follow the whole cluster from now on
      description: For operators. It carries the events of every tenant, and those of none. It does not resume.
      parameters: [*topicFilter]
      responses:
        "200": *events
        default: *problem

components:
  schemas:
    Topic:
      type: object
      required: [name, description, policy, schema]
      properties:
        name: { type: string }
        description: { type: string }
        policy: { type: object, required: [read, publish, delete], properties: *topicRules }
        schema: { type: object, description: The JSON Schema of a whole message. }
        tenant: { type: string, description: Of a custom topic. }
        owner: { type: string, description: The user who first registered it. }
        data_schema: { description: The schema that was registered. }
        expires: *time
    TopicRule:
      type: object
      description: It admits the members who have at least the role, and the members that it names.
      properties:
        role: { type: string, enum: [viewer, editor, admin, operator, nobody], description: "By default admin. The last two are only in Cairn's own topics." }
        users: { type: array, maxItems: 100, items: { type: string } }
