tags:
  - { name: webdav, description: Links into the WebDAV door. }

paths:
  /api/v1/repos/{tenant}/{repo}/office-links/{path}:
    parameters: *atPath
    post:
      operationId: createOfficeLink
      tags: [webdav]
      summary: Make a short-lived WebDAV address for one file
      description: >-
        The address needs no other credentials, and acts as the caller on that file and its scratch files.
        It must be opened before `expires`. It then works for 12 hours, and for up to 7 days while a lock that was taken through it lasts.
        It ends at once with the caller's access, their password, or the token that it was made with.
      x-role: viewer
      parameters:
        - { name: ref, in: query, description: "A branch or, for reading only, a tag or commit. Without it, the default branch.", schema: { type: string } }
      responses:
        "201":
          description: The link.
          content:
            application/json:
              schema:
                type: object
                required: [url, expires]
                properties:
                  url: { type: string }
                  expires: { type: string, format: date-time }
        "404": *notFound
        default: *problem
