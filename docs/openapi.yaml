openapi: 3.0.3
info:
  title: Throng
  version: "1"
  description: >
    The routes of `throng run`, a director and a mirror. A mirror has all but the admin routes.
    A request's body is JSON of at most 65,536 bytes, with a Content-Length, sent within 15 s;
    otherwise the answer is 413, 411 or 408. The wrong method gets 405. Every failure has an Error as its body.
    A key with a role does for `adminKey` on the director, and gets 403 where its role is too low. A GET takes `read`
    and any other method `operate`, unless `x-role` says otherwise.
  license: {name: MIT}
servers:
  - url: http://127.0.0.1:7777

paths:
  /v1/join:
    post:
      operationId: join
      summary: Get a token for one connection
      description: >
        With none of `credential`, `id_token` and `account`, makes a guest account if the world takes guests.
        Pages from any origin may call this.
      security: [{}, {adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                name:
                  type: string
                  description: >
                    1 to 64 bytes, some of which show, with no control characters, line breaks or
                    overrides of direction. With a vouched credential it is ignored. Where accounts have
                    characters, only a new one needs it.
                  example: Ada
                credential:
                  type: string
                  nullable: true
                  description: From an earlier join, to be the same account.
                account:
                  type: string
                  nullable: true
                  description: >
                    1 to 128 bytes with no control characters. Needs the admin key, and is for
                    your own sign-in service.
                id_token: {type: string, description: From an OpenID Connect provider. Only for a director.}
                character: {type: integer, description: The number of the one to play.}
                roles: {$ref: "#/components/schemas/Grants"}
                entitlements: {$ref: "#/components/schemas/Grants"}
                requirements:
                  type: object
                  nullable: true
                  description: For a director's scheduler. steering.md describes each.
                  additionalProperties: false
                  properties:
                    latency_ms: {type: number}
                    pings: {type: object, additionalProperties: {type: number}}
                    bandwidth: {type: number}
                    snapshot_rate: {type: number}
                    game: {type: string}
                    genre: {type: string}
                    difficulty: {type: string}
                    min_players: {type: number}
                    friends: {type: array, items: {type: string}}
                    reservation: {type: string}
                queue: {type: string, description: From a 202, to keep that place.}
      responses:
        "200":
          description: Connect within 30 seconds.
          content:
            application/json:
              schema:
                type: object
                required: [connect_token, websocket_url, udp, credential, account, world]
                properties:
                  connect_token:
                    {type: string, format: byte, description: A netcode 1.02 token of 2048 bytes.}
                  websocket_url: {type: string, description: Where a browser presents the token.}
                  udp: {type: string, description: The address inside the token.}
                  credential: {type: string, description: A secret that proves this account.}
                  account: {type: string}
                  character: {type: integer}
                  world: {type: string}
                  contract:
                    type: object
                    description: If the join had requirements.
                    properties:
                      region: {type: string}
                      latency_ms: {type: number, nullable: true}
                      log_ms: {type: number, description: The part of it that is the way to the log and a shard.}
                      snapshot_rate: {type: number}
                      bandwidth: {type: integer}
        "202":
          description: A place in the queue. Ask again with `queue` within 15 seconds.
          content:
            application/json:
              schema:
                type: object
                required: [queue, position, waiting_for, reason]
                properties:
                  queue: {type: string}
                  position: {type: integer}
                  waiting_for: {type: string}
                  reason: {type: string}
        "307":
          description: Another world fits better. Post the same to the Location, which is also `url`.
        "400": {$ref: "#/components/responses/BadRequest"}
        "401":
          description: A bad or revoked credential or token, an account without the admin key, or no guests here.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "403":
          description: The account is banned. The error is the reason.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "404":
          description: The account has no such character.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "409":
          description: The name of its first character is taken.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "422":
          description: No world meets the requirement that `unmet` names.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "429":
          description: This address has passed `joins_per_second`. Try again.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/sign-in:
    post:
      operationId: signIn
      summary: Get a credential and the account's characters, without joining
      security: [{}, {adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Caller"
      responses:
        "200": {$ref: "#/components/responses/SignedIn"}
        default:
          description: As for a join. A mirror answers 400.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  /v1/link:
    post:
      operationId: link
      summary: Make the sign-in of `id_token` lead to the guest of `credential`
      security: [{}, {adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Caller"
                - type: object
                  required: [id_token]
                  properties:
                    id_token: {type: string}
      responses:
        "200": {$ref: "#/components/responses/SignedIn"}
        "409":
          description: The sign-in has an account of its own, or the guest has another sign-in.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        default:
          description: As for a join. A mirror answers 400.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  /v1/characters/create:
    post:
      operationId: createCharacter
      summary: Make a character
      security: [{}, {adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Caller"
                - type: object
                  required: [name]
                  properties:
                    name: {type: string}
      responses:
        "200": {$ref: "#/components/responses/SignedIn"}
        "409":
          description: The name is taken, or the account is full.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        default:
          description: As for a join. A mirror answers 400.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  /v1/characters/delete:
    post:
      operationId: deleteCharacter
      summary: Delete a character for good
      security: [{}, {adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Caller"
                - type: object
                  required: [character]
                  properties:
                    character: {type: integer}
      responses:
        "200": {$ref: "#/components/responses/SignedIn"}
        "404":
          description: There is no such character.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        default:
          description: As for a join. A mirror answers 400.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  /v1/regions:
    get:
      operationId: regions
      summary: List the regions that have a mirror, each with a URL to time
      responses:
        "200":
          description: '`{"regions": {NAME: {"ping_url": URL}}}`'
          content: {application/json: {schema: {type: object, required: [regions]}}}

  /v1/ping:
    get:
      operationId: ping
      summary: Answer at once, for measuring a round trip
      responses:
        "200": {description: It is here.}

  /v1/play:
    description: Only a mirror has this, as does the port of `throng run` without `--log`.
    get:
      operationId: play
      summary: Play over a WebSocket
      description: >
        Messages are binary. The first is the token, within 10 seconds; docs/protocol.md has the rest.
      responses:
        "101": {description: The socket is open.}
        "404": {description: The request asked for no upgrade.}

  /v1/world:
    get:
      operationId: world
      summary: The game's name and tick rate
      responses:
        "200":
          description: The world.
          content:
            application/json:
              schema:
                type: object
                properties:
                  world: {type: string}
                  tick_rate: {type: number, description: Ticks a second.}
        "503": {$ref: "#/components/responses/Unavailable"}

  /healthz:
    get:
      operationId: health
      summary: Whether this process can serve players
      description: >
        A world is healthy when the log answers, every shard ticks, and the store takes saves. A
        director also needs a mirror, and a mirror an active director whose layout lists it.
      responses:
        "200":
          description: Healthy.
          content:
            application/json:
              schema: {type: object, properties: {status: {type: string, enum: [ok]}}}
        "503": {$ref: "#/components/responses/Unavailable"}

  /metrics:
    get:
      operationId: metrics
      summary: Metrics of the whole world from a director, and a mirror's own from a mirror
      security: [{adminKey: []}]
      responses:
        "200":
          description: In Prometheus' text format.
          content: {text/plain: {schema: {type: string}}}
        "401": {$ref: "#/components/responses/NoKey"}

  /v1/openapi.yaml:
    get:
      operationId: openapi
      summary: This document
      responses:
        "200":
          description: This document.
          content: {application/yaml: {schema: {type: string}}}

  /v1/sdk.js:
    get:
      operationId: sdk
      summary: The TypeScript SDK as one JavaScript module, for a page with no build
      responses:
        "200":
          description: The module.
          content: {text/javascript: {schema: {type: string}}}

  /v1/map:
    get:
      operationId: map
      summary: Where a map from Tiled is served
      parameters:
        - {name: area, in: query, description: The open world if absent., schema: {type: string}}
      responses:
        "404":
          description: There is no such area.
        "200":
          description: The paths in the map's files are relative to its URL.
          content:
            application/json:
              schema:
                type: object
                properties:
                  url: {type: string, nullable: true, description: Null if the map is not from Tiled.}
                  scale: {type: number, description: A tile's side in metres.}

  /v1/map/{path}:
    get:
      operationId: mapFile
      summary: The public part of the map, or of a tileset, template or image that it names
      parameters:
        - {name: path, in: path, required: true, description: It may have slashes., schema: {type: string}}
      responses:
        "200":
          description: The file.
          content: {"*/*": {schema: {type: string, format: binary}}}
        "404":
          description: It is not one of the map's public files, or is missing.

  /:
    get:
      operationId: page
      summary: The game's page
      description: Any other path is a file of the folder that `page` names in world.yaml, or one byte range of it.
      responses:
        "200":
          description: index.html
          content: {text/html: {schema: {type: string}}}
        "404":
          description: The game has no page, or no such file.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  /v1/admin/status:
    get:
      operationId: status
      summary: The shards, nodes and mirrors
      security: [{adminKey: []}]
      responses:
        "200":
          description: The layout, with what each process last reported.
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/releases:
    get:
      operationId: releases
      summary: The world's releases, and this director's last deploys
      security: [{adminKey: []}]
      responses:
        "200":
          description: The deploys come newest first.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Releases"
                  - type: object
                    properties:
                      settings: {type: string, description: "The running release's --set flags, a line each."}
                      deploys: {type: array, items: {$ref: "#/components/schemas/Deploy"}}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/files:
    post:
      operationId: sendFile
      x-role: admin
      summary: Send a piece of a release's file, after the piece before it
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [hash, size, offset, bytes]
              properties:
                hash: {$ref: "#/components/schemas/Hash"}
                size: {type: integer, description: Of the whole file.}
                offset: {type: integer}
                bytes: {type: string, format: byte}
      responses:
        "200":
          description: How much of the file has come.
          content: {application/json: {schema: {type: object, properties: {received: {type: integer}}}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/deploy:
    post:
      operationId: deploy
      x-role: admin
      summary: Begin to deploy a release, or learn which of its files the director lacks
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [release]
              properties:
                release: {$ref: "#/components/schemas/Hash"}
                folder: {type: string, description: That it was made from.}
                dry_run: {type: boolean}
                author: {$ref: "#/components/schemas/Author"}
      responses:
        "200": {$ref: "#/components/responses/Deploying"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/rollback:
    post:
      operationId: rollBack
      summary: Begin to go back to the previous release
      security: [{adminKey: []}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                force: {type: boolean, description: "Even if that loses data, or leaves it migrated."}
                dry_run: {type: boolean}
                author: {$ref: "#/components/schemas/Author"}
      responses:
        "200": {$ref: "#/components/responses/Deploying"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/positions:
    get:
      operationId: positions
      summary: Where the entities of the open world are
      description: >
        The director reads every shard's frames until 30 s after the last such request. The first
        request may get 503 while it catches up.
      security: [{adminKey: []}]
      parameters:
        - {name: type, in: query, description: The avatar's type if absent., schema: {type: string}}
      responses:
        "200":
          description: The entities of one type, outside instances.
          content:
            application/json:
              schema:
                type: object
                required: [seconds, bounds, entities]
                properties:
                  seconds: {type: number, description: Since the world began.}
                  bounds: {type: array, items: {type: number}, description: "Least x and y, then greatest."}
                  entities:
                    type: array
                    items: {type: array, items: {oneOf: [{type: string}, {type: number}]}, description: "An id, in digits; then x and y."}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/split:
    post:
      operationId: split
      summary: Cut a zone in half across its longer side
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [shard]
              properties:
                shard: {$ref: "#/components/schemas/Id"}
                author: {$ref: "#/components/schemas/Author"}
                hold_seconds: {$ref: "#/components/schemas/Hold"}
      responses:
        "200": {$ref: "#/components/responses/Begun"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/merge:
    post:
      operationId: merge
      summary: Join the zone `other` to `shard`, with which it makes a rectangle
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [shard, other]
              properties:
                shard: {$ref: "#/components/schemas/Id"}
                other: {$ref: "#/components/schemas/Id"}
                author: {$ref: "#/components/schemas/Author"}
                hold_seconds: {$ref: "#/components/schemas/Hold"}
      responses:
        "200": {$ref: "#/components/responses/Begun"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/add-replica:
    post:
      operationId: addReplica
      summary: Share a zone with one more shard
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [shard]
              properties:
                shard: {$ref: "#/components/schemas/Id"}
                author: {$ref: "#/components/schemas/Author"}
                hold_seconds: {$ref: "#/components/schemas/Hold"}
      responses:
        "200": {$ref: "#/components/responses/Begun"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/remove-replica:
    post:
      operationId: removeReplica
      summary: Give a replica's entities to the others of its zone
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [shard]
              properties:
                shard: {$ref: "#/components/schemas/Id"}
                author: {$ref: "#/components/schemas/Author"}
                hold_seconds: {$ref: "#/components/schemas/Hold"}
      responses:
        "200": {$ref: "#/components/responses/Begun"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/move:
    post:
      operationId: move
      summary: Run a shard on `node`, or on the quietest other one
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [shard]
              properties:
                shard: {$ref: "#/components/schemas/Id"}
                node: {$ref: "#/components/schemas/Id"}
                author: {$ref: "#/components/schemas/Author"}
                hold_seconds: {$ref: "#/components/schemas/Hold"}
      responses:
        "200": {$ref: "#/components/responses/Begun"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/drain:
    post:
      operationId: drain
      summary: Move all shards off a node, or all players off a mirror
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [process]
              properties:
                process: {$ref: "#/components/schemas/Id"}
                author: {$ref: "#/components/schemas/Author"}
      responses:
        "200": {$ref: "#/components/responses/Begun"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/give-up:
    post:
      operationId: giveUp
      summary: Stop waiting for a silent writer whose stream is lost, and go back to the last save
      description: Answers 400 unless the status has `awaits_writer`.
      security: [{adminKey: []}]
      responses:
        "200": {$ref: "#/components/responses/Begun"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}

  /v1/admin/faults:
    get:
      operationId: listFaults
      summary: What has crashed game code, the newest first
      security: [{adminKey: []}]
      parameters:
        - {name: before, in: query, schema: {type: integer}}
        - {name: limit, in: query, schema: {type: integer, default: 50, maximum: 1000}}
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                properties:
                  faults: {type: array, items: {$ref: "#/components/schemas/Fault"}}
                  next: {type: integer, nullable: true}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/faults/retry:
    post:
      operationId: retryFault
      summary: End a fault's measures, and try again what was kept for it
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [fault]
              properties:
                fault: {oneOf: [{type: integer}, {type: string, enum: [all]}]}
      responses:
        "200": {$ref: "#/components/responses/Begun"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/faults/discard:
    post:
      operationId: discardFault
      summary: Destroy the event, timer or entity that is kept for a fault
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [fault]
              properties:
                fault: {type: integer}
      responses:
        "200": {$ref: "#/components/responses/Begun"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/events:
    get:
      operationId: traceEvent
      summary: What became of an event
      security: [{adminKey: []}]
      parameters:
        - {name: id, in: query, required: true, schema: {type: string}}
      responses:
        "200":
          description: Its state.
          content:
            application/json:
              schema:
                type: object
                properties:
                  id: {type: string}
                  state: {$ref: "#/components/schemas/EventState"}
                  fault: {type: integer, description: The last that it met.}
        "404":
          description: No event has had that id in the last 30 days.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: sendEvent
      x-role: support
      summary: Send an event into the world, once
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [id, type]
              properties:
                id: {type: string, description: Makes it safe to repeat.}
                account: {type: string}
                character: {type: integer, description: Of the account. It waits for that one.}
                entity: {type: string}
                name: {type: string}
                type: {type: string}
                fields: {type: object}
      responses:
        "200":
          description: It is stored, and will take effect.
          content:
            application/json:
              schema:
                type: object
                properties:
                  id: {type: string}
                  repeated: {type: boolean}
                  state: {$ref: "#/components/schemas/EventState"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "404":
          description: There is no such entity or name.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "409":
          description: The id has been used for another event.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/entities:
    get:
      operationId: listEntities
      summary: Entities in order of id
      security: [{adminKey: []}]
      parameters:
        - {name: type, in: query, schema: {type: string}}
        - {name: name, in: query, schema: {type: string}}
        - {name: after, in: query, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, default: 100, maximum: 1000}}
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                properties:
                  entities: {type: array, items: {$ref: "#/components/schemas/Entity"}}
                  next: {type: string, nullable: true}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/entities/{id}:
    get:
      operationId: readEntity
      summary: One entity, with its hidden fields
      security: [{adminKey: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The entity.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Entity"
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "404":
          description: There is no such entity.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/accounts:
    get:
      operationId: findAccounts
      summary: Find accounts by id, or by part of a name
      security: [{adminKey: []}]
      parameters:
        - {name: search, in: query, schema: {type: string}}
        - {name: after, in: query, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, default: 50, maximum: 200}}
        - {name: account, in: query, schema: {type: string}, description: "Also for the accounts . and .."}
        - {name: character, in: query, schema: {type: integer}}
      responses:
        "200":
          description: A page; or with `account`, what /v1/admin/accounts/{account} gives.
          content:
            application/json:
              schema:
                type: object
                properties:
                  accounts: {type: array, items: {$ref: "#/components/schemas/Account"}}
                  next: {type: string, nullable: true}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: eraseAccountByQuery
      summary: The same as for /v1/admin/accounts/{account}
      security: [{adminKey: []}]
      x-role: support
      parameters:
        - {name: account, in: query, required: true, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Erased"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/accounts/{account}:
    get:
      operationId: readAccount
      summary: An account and one character's avatar, also while it is away
      security: [{adminKey: []}]
      parameters:
        - {name: account, in: path, required: true, schema: {type: string}}
        - {name: character, in: query, schema: {type: integer}, description: "The default is the one last played."}
      responses:
        "200": {$ref: "#/components/responses/Account"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: eraseAccount
      summary: Erase an account for good
      security: [{adminKey: []}]
      x-role: support
      parameters:
        - {name: account, in: path, required: true, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Erased"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/export:
    get:
      operationId: exportAccount
      summary: All that is held about an account
      security: [{adminKey: []}]
      x-role: support
      parameters:
        - {name: account, in: query, required: true, schema: {type: string}}
      responses:
        "200":
          description: An Account, whose characters have their avatars, and these.
          content:
            application/json:
              schema:
                type: object
                properties:
                  waiting: {type: array, items: {$ref: "#/components/schemas/Waiting"}}
                  delivered: {type: array, items: {type: string}}
                  requests: {type: array, items: {type: object}}
                  rows: {type: object, description: An array for each table.}
                  faults: {type: array, items: {$ref: "#/components/schemas/Fault"}}
                  puzzles: {type: array, items: {type: object}}
                  actions: {type: array, items: {$ref: "#/components/schemas/Action"}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/erasures:
    get:
      operationId: listErasures
      summary: A hash of each erased account
      security: [{adminKey: []}]
      x-role: support
      parameters:
        - {name: after, in: query, schema: {type: string}}
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                properties:
                  erasures: {type: array, items: {$ref: "#/components/schemas/Erasure"}}
                  next: {type: string, nullable: true}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: eraseAgain
      summary: Erase those of such a list that this store has
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [erasures]
              properties:
                erasures: {type: array, items: {$ref: "#/components/schemas/Erasure"}}
      responses:
        "200": {$ref: "#/components/responses/Begun"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/revoke:
    post:
      operationId: revoke
      summary: End every credential of an account, and its visit
      security: [{adminKey: []}]
      x-role: support
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [account]
              properties:
                account: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Account"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/grant:
    post:
      operationId: grant
      summary: Replace an account's roles or entitlements
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [account]
              properties:
                account: {type: string}
                roles: {$ref: "#/components/schemas/Grants"}
                entitlements: {$ref: "#/components/schemas/Grants"}
      responses:
        "200": {$ref: "#/components/responses/Account"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/waiting:
    get:
      operationId: listWaiting
      summary: The events that wait for an account
      security: [{adminKey: []}]
      parameters:
        - {name: account, in: query, required: true, schema: {type: string}}
        - {name: after, in: query, schema: {type: integer}}
        - {name: limit, in: query, schema: {type: integer, default: 50, maximum: 200}}
      responses:
        "200":
          description: A page, in order.
          content:
            application/json:
              schema:
                type: object
                properties:
                  waiting: {type: array, items: {$ref: "#/components/schemas/Waiting"}}
                  next: {type: integer, nullable: true}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/waiting/cancel:
    post:
      operationId: cancelWaiting
      summary: Destroy an event that waits
      security: [{adminKey: []}]
      x-role: support
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [account, number]
              properties:
                account: {type: string}
                number: {type: integer}
      responses:
        "200":
          description: It will not arrive.
          content:
            application/json:
              schema:
                type: object
                properties:
                  cancelled: {type: integer}
        "404":
          description: No such event waits. It may have arrived.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/event-types:
    get:
      operationId: listEventTypes
      summary: The schema's events, for making a form
      security: [{adminKey: []}]
      responses:
        "200":
          description: Each is a struct.
          content:
            application/json:
              schema:
                type: object
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/Field"}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/key:
    get:
      operationId: describeKey
      summary: The caller's own key
      security: [{adminKey: []}]
      responses:
        "200":
          description: Its role is `admin` for the admin key.
          content:
            application/json:
              schema:
                type: object
                properties:
                  name: {type: string}
                  role: {type: string}
                  world: {type: string}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/keys:
    get:
      operationId: listKeys
      summary: The keys with a role
      security: [{adminKey: []}]
      x-role: admin
      responses:
        "200":
          description: Each has `name`, `role` and `made`.
          content:
            application/json:
              schema:
                type: object
                properties:
                  keys: {type: array, items: {type: object}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: addKey
      summary: Make a key with a role
      security: [{adminKey: []}]
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, role]
              properties:
                name: {type: string}
                role: {type: string, enum: [read, support, operate]}
      responses:
        "200":
          description: The key is given only this once.
          content:
            application/json:
              schema:
                type: object
                properties:
                  name: {type: string}
                  role: {type: string, enum: [read, support, operate]}
                  key: {type: string}
        "409":
          description: A key has that name.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/keys/revoke:
    post:
      operationId: revokeKey
      summary: End a key
      security: [{adminKey: []}]
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: {type: string}
      responses:
        "200":
          description: It no longer works.
          content:
            application/json:
              schema:
                type: object
                properties:
                  revoked: {type: string}
        "404":
          description: No key has that name.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/record:
    get:
      operationId: listActions
      summary: Who did what with a key, the newest first
      security: [{adminKey: []}]
      parameters:
        - {name: account, in: query, schema: {type: string}}
        - {name: by, in: query, schema: {type: string}, description: "A key's name."}
        - {name: before, in: query, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, default: 50, maximum: 1000}}
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                properties:
                  actions: {type: array, items: {$ref: "#/components/schemas/Action"}}
                  next: {type: string, nullable: true}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/kick:
    post:
      operationId: kick
      x-role: support
      summary: Take an account's avatar out of the world
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [account]
              properties:
                account: {type: string}
                reason: {type: string, description: Up to 200 bytes; the player sees it.}
      responses:
        "200":
          description: Whether it was there.
          content:
            application/json:
              schema:
                type: object
                properties:
                  kicked: {type: boolean}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/ban:
    post:
      operationId: ban
      x-role: support
      summary: Kick an account, and refuse it
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [account]
              properties:
                account: {type: string}
                reason: {type: string, description: Up to 200 bytes; the player sees it.}
                seconds: {type: number, description: For ever if absent.}
      responses:
        "200":
          description: The ban.
          content:
            application/json:
              schema:
                type: object
                properties:
                  account: {type: string}
                  ban: {$ref: "#/components/schemas/Ban"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/unban:
    post:
      operationId: unban
      x-role: support
      summary: Lift a ban
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [account]
              properties:
                account: {type: string}
      responses:
        "200":
          description: There is no ban now.
          content:
            application/json:
              schema:
                type: object
                properties:
                  account: {type: string}
                  ban: {$ref: "#/components/schemas/Ban"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/save:
    post:
      operationId: save
      summary: Save the world now, and wait for that
      security: [{adminKey: []}]
      responses:
        "200":
          description: It is saved.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Saving"
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/steering:
    get:
      operationId: steering
      summary: Get all that the console shows
      security: [{adminKey: []}]
      responses:
        "200":
          description: A load of 1 is a server or shard at its limit.
          content:
            application/json:
              schema:
                type: object
                required: [shards, servers, hosters, regions, contracts, reservations, events, holds, actions, history, map, areas]
        "401": {$ref: "#/components/responses/NoKey"}

  /v1/admin/boxes:
    get:
      operationId: boxes
      summary: Get an area's map, seen from above
      security: [{adminKey: []}]
      parameters:
        - {name: area, in: query, description: The open world if absent., schema: {type: string}}
      responses:
        "200":
          description: Each box is least x and y, greatest x and y, and what it blocks.
          content:
            application/json:
              schema: {type: object, required: [bounds, boxes]}
        "401": {$ref: "#/components/responses/NoKey"}
        "404":
          description: There is no such area.

  /v1/admin/offer:
    get:
      operationId: offer
      summary: Get what this world offers, for another world's scheduler
      security: [{adminKey: []}]
      responses:
        "200":
          description: Its traits, its room by region, and hashes of the accounts that are online.
          content: {application/json: {schema: {type: object, required: [game, room]}}}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/reserve:
    post:
      operationId: reserve
      summary: Reserve room for players, or change the reservation of that name
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, players, until]
              properties:
                name: {type: string}
                players: {type: integer, minimum: 1}
                region: {type: string}
                from: {type: string, format: date-time}
                until: {type: string, format: date-time}
                author: {$ref: "#/components/schemas/Author"}
      responses:
        "200": {$ref: "#/components/responses/Reservations"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/announce:
    post:
      operationId: announce
      summary: Tell steering of a crowd to come, or change the event of that name
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, players]
              properties:
                name: {type: string}
                players: {type: integer, minimum: 1, description: Beyond the usual crowd.}
                region: {type: string, description: All if absent.}
                from: {type: string, format: date-time, description: Now if absent.}
                until: {type: string, format: date-time, description: An hour later if absent.}
                x: {type: number}
                y: {type: number}
                radius: {type: number, description: The world's view_radius if absent.}
                author: {$ref: "#/components/schemas/Author"}
      responses:
        "200": {$ref: "#/components/responses/Reservations"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/seed:
    post:
      operationId: seed
      summary: Train steering's forecaster on a history of at least a day
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [start, step_seconds, players]
              properties:
                start: {type: string, format: date-time}
                step_seconds: {type: number, minimum: 1, maximum: 3600}
                players: {type: array, items: {type: number, nullable: true}}
                region: {type: string, description: The whole world if absent.}
                author: {$ref: "#/components/schemas/Author"}
      responses:
        "200":
          description: It is learnt and stored.
          content: {application/json: {schema: {type: object, required: [samples]}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/release:
    post:
      operationId: release
      summary: Let steering undo the changes by hand to one shard, or to all
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                shard: {$ref: "#/components/schemas/Id"}
                author: {$ref: "#/components/schemas/Author"}
      responses:
        "200":
          description: How many holds have ended.
          content: {application/json: {schema: {type: object, required: [released]}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/cancel:
    post:
      operationId: cancel
      summary: Cancel a reservation or an announced event
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [name], properties: {name: {type: string}, author: {$ref: "#/components/schemas/Author"}}}
      responses:
        "200": {$ref: "#/components/responses/Reservations"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/admin/crowd:
    post:
      operationId: crowd
      summary: Send bots from the director, in place of those that it sent before
      security: [{adminKey: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [bots]
              properties:
                bots: {type: integer, minimum: 0, maximum: 5000}
                seconds: {type: number, maximum: 3600, default: 60}
      responses:
        "200": {description: They are on their way.}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/NoKey"}
        "503": {$ref: "#/components/responses/Unavailable"}

components:
  securitySchemes:
    adminKey:
      type: http
      scheme: bearer
      description: "`admin_key` in keys.json of the data folder, or THRONG_ADMIN_KEY."

  responses:
    Account:
      description: The account. Reading one adds a character's avatar.
      content:
        application/json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Account"
              - type: object
                properties:
                  character: {type: integer}
                  avatar: {nullable: true, allOf: [{$ref: "#/components/schemas/Entity"}]}
                  descendants: {type: array, items: {$ref: "#/components/schemas/Entity"}}
                  unread: {type: array, items: {type: object}, description: Events that its player has yet to get.}
    SignedIn:
      description: The account.
      content:
        application/json:
          schema:
            type: object
            properties:
              account: {type: string}
              credential: {type: string}
              character: {type: integer, description: The one that the credential joins as.}
              characters: {type: array, items: {$ref: "#/components/schemas/Character"}}
              most_characters: {type: integer}
    Erased:
      description: It is erased, or will be whatever happens.
      content:
        application/json:
          schema:
            type: object
            properties:
              account: {type: string}
              found: {type: boolean}
              state: {type: string, enum: [erased, erasing]}
              ban: {$ref: "#/components/schemas/Ban"}
    Begun:
      description: The change has begun. The status shows when it is done.
      content:
        application/json:
          schema:
            type: object
            required: [begun]
            properties:
              begun: {type: string, example: split}
              added_shard: {$ref: "#/components/schemas/Id"}
              hold_seconds: {type: number, description: For how long steering will not undo it.}
    Reservations:
      description: It is stored. These are all the reservations and events.
      content: {application/json: {schema: {type: object, required: [reservations, events]}}}
    Deploying:
      description: One of the two. /v1/admin/releases shows how a deploy ends.
      content:
        application/json:
          schema:
            type: object
            properties:
              deploy: {type: integer}
              missing: {type: array, items: {$ref: "#/components/schemas/Hash"}}
    BadRequest:
      description: The body is wrong, or asks for what cannot be done.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    NoKey:
      description: The admin key is absent or wrong.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Unavailable:
      description: >
        Try again. The world is starting, no mirror has room, the log or store is not answering,
        or this director is standing by.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  schemas:
    Error:
      type: object
      required: [error]
      properties:
        error: {type: string, description: "The cause and the remedy, for people."}
    Id: {type: integer, format: int64, minimum: 1, maximum: 4294967295}
    Author: {type: string, default: admin, description: For steering's log of actions. Up to 64 bytes.}
    Hold: {type: number, minimum: 0, description: The world's hold_seconds if absent.}
    Hash: {type: string, description: "BLAKE2b of 256 bits, in hexadecimal."}
    Releases:
      type: object
      properties:
        running: {type: string}
        previous: {type: string, nullable: true}
        loading: {type: string, nullable: true}
        game_version: {type: integer}
        release_key: {type: string, description: By which nodes check what they run. It is no secret.}
    Deploy:
      type: object
      properties:
        deploy: {type: integer}
        kind: {type: string, enum: [deploy, rollback]}
        release: {type: string}
        replaces: {type: string}
        dry_run: {type: boolean}
        author: {type: string}
        state: {type: string, enum: [checking, loading, switching, live, checked, unchanged, refused]}
        reason: {type: string, description: Why it was refused.}
        changes:
          type: array
          items:
            type: object
            properties:
              what: {type: string}
              change: {type: string, enum: [converted, defaulted, renamed, dropped, refused]}
              values: {type: integer}
    Status:
      type: object
      properties:
        world: {type: string}
        director: {type: string, enum: [active, standing by]}
        release: {$ref: "#/components/schemas/Releases"}
        shards: {type: array, items: {$ref: "#/components/schemas/Shard"}}
        nodes: {type: array, items: {$ref: "#/components/schemas/Node"}}
        mirrors: {type: array, items: {$ref: "#/components/schemas/Mirror"}}
        keepers:
          type: array
          description: Those that `throng keeper` runs, beside the director's own.
          items:
            type: object
            properties:
              id: {$ref: "#/components/schemas/Id"}
              host: {type: string, nullable: true}
              pid: {type: integer}
        saving: {$ref: "#/components/schemas/Saving"}
        set_aside:
          type: array
          description: The faults of game code whose measures are in force.
          items:
            type: object
            properties:
              shard: {$ref: "#/components/schemas/Id"}
              entity: {type: string, nullable: true}
        awaits_writer:
          type: object
          description: Present while the log has lost a shard, and the node that had it is silent.
          properties:
            shard: {type: integer}
            node: {type: integer}
            seconds_left: {type: number, description: Until the world goes back to its last save.}
    Grants:
      {type: array, items: {type: string}, description: A whole list. In a join or sign-in it needs `account`.}
    Caller:
      type: object
      properties:
        credential: {type: string}
        id_token: {type: string}
        account: {type: string, description: "Needs the admin key. A sign-in may add `name`, `roles` and `entitlements`."}
    Character:
      type: object
      properties:
        character: {type: integer}
        name: {type: string}
        made: {type: string, format: date-time, nullable: true}
        played: {type: string, format: date-time, nullable: true}
        credential: {type: string, description: Only for its player.}
    Account:
      type: object
      properties:
        account: {type: string}
        made: {type: string, format: date-time, nullable: true}
        seen: {type: string, format: date-time, nullable: true}
        guest: {type: boolean}
        roles: {$ref: "#/components/schemas/Grants"}
        entitlements: {$ref: "#/components/schemas/Grants"}
        sign_ins: {type: array, items: {type: string}}
        revoked: {type: string, format: date-time, nullable: true}
        erased: {type: string, format: date-time, nullable: true}
        erasing: {type: boolean}
        characters: {type: array, items: {$ref: "#/components/schemas/Character"}}
        in_world: {type: boolean}
        playing: {type: integer, nullable: true}
        ban: {$ref: "#/components/schemas/Ban"}
    Waiting:
      type: object
      properties:
        number: {type: integer}
        id: {type: string, nullable: true}
        character: {type: integer, nullable: true}
        returned: {type: boolean}
        type: {type: string, nullable: true}
        fields: {type: object, nullable: true}
    Field:
      type: object
      properties:
        name: {type: string}
        kind: {type: string}
        min: {type: number}
        max: {type: number}
        capacity: {type: integer}
        values: {type: array, items: {type: string}}
        fields: {type: array, items: {$ref: "#/components/schemas/Field"}}
    Action:
      type: object
      properties:
        id: {type: string}
        time: {type: string, format: date-time, nullable: true}
        key: {type: string}
        action: {type: string}
        account: {type: string, nullable: true}
        details: {type: object, nullable: true}
    Erasure:
      type: object
      properties:
        digest: {type: string, description: The SHA-256 of the account.}
        erased_us: {type: integer, format: int64}
    EventState: {type: string, enum: [waiting, pending, applied, set_aside, discarded, cancelled]}
    Fault:
      type: object
      properties:
        fault: {type: integer}
        time: {type: string, format: date-time}
        shard: {type: integer}
        in: {type: string, enum: [tick, start, instance, join, leave, input, event, returned, delivery, timer, migrate]}
        entity: {type: string, nullable: true}
        account: {type: string, nullable: true}
        type: {type: string, nullable: true}
        fields: {type: object, nullable: true}
        state: {type: string, enum: [seen, dropped, returned, kept, retried, discarded]}
        measures:
          type: array
          items: {type: string, enum: [set_aside, sender, quarantine, quarantine_sender, newcomers, input_type, suspend_shard]}
        event_id: {type: string, nullable: true}
        because_of: {type: integer, nullable: true}
        backtrace: {type: string, nullable: true}
    Saving:
      type: object
      description: The last save that this director made.
      properties:
        saves: {type: integer}
        tick: {type: integer, format: int64}
        entities: {type: integer}
        bytes: {type: integer, description: "What it handed the store, which follows what had changed."}
        took_ms: {type: number}
        begun_again: {type: integer, description: "Saves that a lost log or keeper cut short."}
        damaged_rows: {type: integer, description: How often it has met a row that fails its checksum.}
        problem: {type: string, nullable: true, description: Why the last attempt failed.}
    Entity:
      type: object
      description: docs/backend.md gives the form of each kind of field.
      properties:
        id: {type: string}
        type: {type: string}
        account: {type: string, description: Only for an avatar.}
        connected: {type: boolean, description: Only for an avatar.}
        instance: {type: string, nullable: true}
        owner: {type: string, nullable: true}
        parent: {type: string, nullable: true}
        children: {type: array, items: {type: string}}
        fields: {type: object}
    Ban:
      type: object
      nullable: true
      properties:
        reason: {type: string}
        until: {type: string, format: date-time, nullable: true}
    Shard:
      type: object
      properties:
        id: {$ref: "#/components/schemas/Id"}
        role: {type: string, enum: [home, zone, instance, directory]}
        area: {type: string, nullable: true, description: "A zone's lasting area, or * if areas share it."}
        state: {type: string, enum: [starting, running, suspended, closing]}
        region:
          type: array
          nullable: true
          description: A zone's least x, least y, greatest x and greatest y. Replicas have the same.
          items: {type: number}
        node: {type: integer, description: 0 while there is none for it.}
        epoch: {type: integer, description: Rises each time the shard is given to a node.}
        entities: {type: integer}
        players: {type: integer, description: "Avatars, those in their grace period too."}
        instances: {type: integer, description: How many are open on it.}
        handoffs: {type: integer, description: Since it started on this node.}
        tick_ms: {type: number, description: Mean processor time of a tick on this node.}
    Process:
      type: object
      properties:
        id: {$ref: "#/components/schemas/Id"}
        host: {type: string}
        pid: {type: integer}
        draining: {type: boolean}
        release: {type: string, nullable: true}
    Node:
      allOf:
        - $ref: "#/components/schemas/Process"
        - type: object
          properties:
            shards: {type: integer}
    Mirror:
      allOf:
        - $ref: "#/components/schemas/Process"
        - type: object
          properties:
            udp: {type: string}
            http: {type: string}
            players: {type: integer}
            streams: {type: integer, description: How many shards it follows.}
            tick_ms: {type: number, description: Mean processor time of a round of snapshots.}
