swagger: "2.0"
info: { title: Desk, version: "1" }
basePath: /v2
securityDefinitions:
  password: { type: basic }
  key: { type: apiKey, in: header, name: X-Key }
security: [{ password: [] }, { key: [] }]
parameters:
  accept: { name: Accept, in: header, type: string, required: true, default: application/vnd.desk+json;version=2 }
paths:
  /tickets:
    get:
      operationId: listTickets
      parameters:
        - $ref: "#/parameters/accept"
        - { name: version, in: query, type: string, enum: [1.10, 1.2] }
        - { name: ids, in: query, type: array, items: { type: integer } }
        - { name: offset, in: query, type: integer }
      responses:
        200:
          description: Some.
          schema:
            properties:
              tickets: { type: array, items: { $ref: "#/definitions/Ticket" } }
              more: { type: boolean }
    post:
      operationId: createTicket
      parameters: [{ name: body, in: body, required: true, schema: { $ref: "#/definitions/Ticket" } }]
      responses: { 201: { description: It., schema: { $ref: "#/definitions/Ticket" } } }
  /tickets/{id}/files:
    parameters: [{ name: id, in: path, required: true, type: integer }]
    post:
      operationId: attach
      parameters:
        - { name: file, in: formData, type: file, required: true }
        - { name: caption, in: formData, type: string }
      responses: { 204: { description: Done. } }
definitions:
  Ticket:
    required: [title]
    properties:
      id: { type: integer, readOnly: true }
      title: { type: string }
      due: { oneOf: [{ type: string }, { type: integer }] }
      owner:
        allOf:
          - properties: { id: { type: string, readOnly: true }, name: { type: string, readOnly: true } }
          - required: [id]
