paths:
  /api/v1/styles:
    get:
      operationId: listStyles
      tags: [tenants]
      summary: List the styles of all cells
      description: For operators.
      responses:
        "200":
          description: By name. Of two with one name, the first is the one that the name means in this cell.
          content:
            application/json:
              schema:
                type: object
                required: [styles]
                properties:
                  styles: { type: array, items: { $ref: "#/components/schemas/Style" } }
        default: *problem
  /api/v1/styles/{name}:
    parameters: [&styleName { name: name, in: path, required: true, description: The style's name., schema: { type: string } }]
    get:
      operationId: getStyle
      tags: [tenants]
      summary: Look a style up by name, with its source
      description: For operators. This cell's own comes before another's.
      responses:
        "200": { description: The style., content: &aStyle { application/json: { schema: { $ref: "#/components/schemas/Style" } } } }
        default: *problem
    put:
      operationId: saveStyle
      tags: [tenants]
      summary: Create or replace a style of this cell
      description: For operators. Open pages of the tenants that have it follow.
      requestBody: &styleDraft
        required: true
        content:
          application/json:
            schema:
              type: object
              description: It needs light_css or light_theme. Without dark_css and dark_theme, the light slot serves for both.
              properties:
                light_theme: &styleTheme { $ref: "#/components/schemas/Theme" }
                light_css: { type: string, description: "Up to 512 KiB. Without a theme, it is the body byte for byte." }
                dark_theme: *styleTheme
                dark_css: { type: string, nullable: true }
                images:
                  type: object
                  description: Up to 16, by name. If it is left out, the images stay.
                  additionalProperties:
                    type: object
                    properties:
                      content_base64: { type: string, format: byte, description: "PNG, JPEG, GIF, WebP or SVG, up to 512 KiB." }
                      file: { type: string, description: "In its place, a file that the style has." }
                revision: { type: integer, description: "If given, the only one to replace. With 0, it only creates." }
      responses:
        "200": { description: The style., content: *aStyle }
        "400": { description: "`invalid`: the detail names the field and line of bad CSS, or the image.", content: *aProblem }
        "409": { description: "`name_taken`: revision is 0, and the style exists. `conflict`: a revision is given, and another cell keeps the style.", content: *aProblem }
        "412": { description: "`version_mismatch`: it has another revision.", content: *aProblem }
        "413": { description: "`too_large`: some CSS or an image is.", content: *aProblem }
        default: *problem
    patch:
      operationId: renameStyle
      tags: [tenants]
      summary: Rename a style
      description: For operators. Its tenants keep it.
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [name], properties: { name: { type: string } } }
      responses:
        "200": { description: The style., content: *aStyle }
        "409": { description: "`name_taken`, or `conflict`: another cell keeps it.", content: *aProblem }
        default: *problem
    delete:
      operationId: deleteStyle
      tags: [tenants]
      summary: Delete a style
      description: For operators.
      responses:
        "204": { description: It is gone. }
        "409": { description: "`conflict`: a tenant has it, or another cell keeps it.", content: *aProblem }
        default: *problem
  /api/v1/styles/{name}/{file}:
    parameters:
      - *styleName
      - &styleFile { name: file, in: path, required: true, description: "HASH.css for a body, or an image's file as the manifest has it.", schema: { type: string } }
    get:
      operationId: getStyleFile
      tags: [tenants]
      summary: Read a body or an image of a style
      description: For operators.
      responses:
        "200": &styleBytes { description: "The bytes, which never change.", content: { "*/*": {} } }
        default: *problem
  /api/v1/style-previews:
    post:
      operationId: previewStyle
      tags: [tenants]
      summary: Check a style, and make its bodies without saving it
      description: For operators.
      requestBody: *styleDraft
      responses:
        "200":
          description: The two bodies.
          content:
            application/json:
              schema: { type: object, required: [light, dark], properties: { light: { type: string }, dark: { type: string } } }
        default: *problem
  /api/v1/tenants/{tenant}/style:
    parameters: [*tenant]
    get:
      operationId: getTenantStyle
      tags: [tenants]
      summary: Read the manifest of the style that applies to a tenant
      description: "To hear of changes, add `repo=TENANT/` to /api/v1/events: it then sends `event: style`."
      x-role: guest
      responses:
        "200":
          description: For a tenant without a style, the name and both bodies are empty.
          content:
            application/json:
              schema:
                type: object
                required: [name, light_hash, dark_hash, images]
                properties:
                  name: { type: string }
                  light_hash: &bodyHash { type: string, pattern: "^[0-9a-f]{64}$", description: The SHA-256 of the body. }
                  dark_hash: *bodyHash
                  images: &styleImages { description: "An object with each image's file, HASH.EXTENSION, under its name." }
        default: *problem
  /api/v1/tenants/{tenant}/style/{file}:
    parameters: [*tenant, *styleFile]
    get:
      operationId: getTenantStyleFile
      tags: [tenants]
      summary: Read a body or an image of a tenant's style
      x-role: guest
      responses:
        "200": *styleBytes
        "404": { description: "`not_found`: none of the tenant's styles has named it within a day.", content: *aProblem }
        default: *problem

components:
  schemas:
    Theme:
      type: object
      description: "Colours are #rgb or #rrggbb. What is left out stays as Cairn has it."
      properties:
        primary: { type: string, description: The main buttons. }
        accent: { type: string, description: Links and the focus. }
        header: { type: string }
        background: { type: string }
        text: { type: string }
        font: { type: string, description: "Font families, with commas between." }
    Style:
      type: object
      description: Its themes and CSS come only when it is looked up.
      required: [id, name, cell, revision, light_hash, dark_hash, images]
      properties:
        id: { type: string }
        name: { type: string }
        cell: { type: string, description: The cell that keeps it. }
        revision: { type: integer }
        light_hash: *bodyHash
        dark_hash: *bodyHash
        images: *styleImages
        light_theme: *styleTheme
        light_css: { type: string }
        dark_theme: *styleTheme
        dark_css: { type: string }
    Tenant:
      properties:
        style: { type: string, description: "Its default style, or empty. Only when one tenant is read or changed." }
        styles_from: { description: "An object with a style's name under each version of Cairn from which it applies. Likewise." }
