openapi: 3.0.3
info:
  title: throng overlay peer
  version: "1"
  description: >
    A peer's routes, for its own player. They take no key. A request gets 403 unless its Host is an
    IP address or localhost, and its Origin, if it has one, is the peer's own. The peer's page is at /.
paths:
  /v1/peer:
    get:
      operationId: state
      summary: Where the player is, who is near, and the last 100 lines of chat
      description: As a WebSocket, this sends the state 15 times a second with only the new chat, and takes orders.
      responses:
        "200": {$ref: "#/components/responses/State"}
    post:
      operationId: order
      summary: Give the player one order
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
      responses:
        "200": {$ref: "#/components/responses/State"}
        "400": {description: A wrong order. `error` gives the remedy.}
        "503": {description: Too many messages are on their way.}
  /v1/openapi.yaml:
    get:
      operationId: openapi
      summary: This document
      responses:
        "200": {description: This document.}

components:
  responses:
    State:
      description: The peer's state.
      content: {application/json: {schema: {$ref: "#/components/schemas/State"}}}
  schemas:
    Place: {type: array, items: {type: number}, minItems: 2, maxItems: 2}
    Order:
      type: object
      properties:
        walk: {type: array, items: {type: number}, nullable: true, description: A Place. Null halts.}
        teleport: {$ref: "#/components/schemas/Place"}
        say: {type: string, description: To everyone in view; 1 to 800 bytes.}
        to:
          description: Say it only to the player nearest here.
          allOf: [{$ref: "#/components/schemas/Place"}]
    Player:
      type: object
      properties:
        id: {type: string}
        name: {type: string}
        x: {type: number}
        "y": {type: number}
    State:
      allOf:
        - $ref: "#/components/schemas/Player"
        - type: object
          properties:
            world_size: {type: number}
            view: {type: number}
            joined: {type: boolean}
            rejected_datagrams: {type: integer}
            nearby:
              type: array
              items:
                allOf:
                  - $ref: "#/components/schemas/Player"
                  - {type: object, properties: {in_view: {type: boolean}, neighbour: {type: boolean}}}
            chat:
              type: array
              items:
                type: object
                properties:
                  number: {type: integer}
                  id: {type: string}
                  name: {type: string}
                  text: {type: string}
                  private: {type: boolean}
