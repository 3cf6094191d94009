openapi: 3.0.3
info:
  title: Throng puzzles
  version: "1"
  description: >
    The routes of `throng puzzle serve`. A world's director has those under /v1/puzzles/ too. Every
    request may be repeated. A failure has an Error as its body: 400 for bad input, 401 for no valid
    key or token, 403 for a token that does not reach this far or is a banned account's, 429 past a
    rate of limits.md, and 503 while the store is away.
  license: {name: MIT}
servers:
  - url: http://127.0.0.1:7780
security:
  - adminKey: []

paths:
  /v1/puzzles/next:
    post:
      operationId: next
      summary: Begin an attempt, or get the player's open one again
      security: [{adminKey: []}, {playerToken: []}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                player: {$ref: "#/components/schemas/Player"}
                kind: {$ref: "#/components/schemas/Kind"}
                level: {type: integer, minimum: 1, maximum: 99, description: In place of the rule.}
                id: {type: string, description: "This puzzle. Send only one of `level`, `id`, `pack` and `daily`."}
                pack: {type: string, description: The first of this pack that the player has not solved.}
                place: {type: integer, minimum: 1, description: "With `pack`: the one at this place."}
                daily: {type: boolean, description: Today's puzzle of this kind.}
      responses:
        "200":
          description: The puzzle.
          content: {application/json: {schema: {$ref: "#/components/schemas/Offer"}}}
        "404": {description: There is no such puzzle or pack.}
        "409": {description: "No level has anything new (`exhausted`), or the pack or the day is solved (`finished`)."}
        "410": {description: The puzzle is retired.}
        default: {$ref: "#/components/responses/Error"}

  /v1/puzzles/attempts/{attempt}:
    post:
      operationId: answer
      summary: End an attempt with these moves
      description: Moves that stop short of the goal fail it. An illegal move gets 400, and leaves it open.
      security: [{adminKey: []}, {playerToken: []}]
      parameters: [{$ref: "#/components/parameters/Attempt"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [moves]
              properties:
                moves: {$ref: "#/components/schemas/Moves"}
      responses:
        "200": {$ref: "#/components/responses/Result"}
        "409": {description: "It has ended with another answer, which is in `result`."}
        default: {$ref: "#/components/responses/Error"}

  /v1/puzzles/attempts/{attempt}/give-up:
    post:
      operationId: giveUp
      summary: End an attempt as a failure
      security: [{adminKey: []}, {playerToken: []}]
      parameters: [{$ref: "#/components/parameters/Attempt"}]
      responses:
        "200": {$ref: "#/components/responses/Result"}
        "409": {description: "It has ended with another answer, which is in `result`."}
        default: {$ref: "#/components/responses/Error"}

  /v1/puzzles/attempts/{attempt}/hint:
    post:
      operationId: hint
      summary: Get a hint for the position after these moves
      security: [{adminKey: []}, {playerToken: []}]
      parameters: [{$ref: "#/components/parameters/Attempt"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                moves: {$ref: "#/components/schemas/Moves"}
                grade: {type: integer, minimum: 1, maximum: 3, default: 1}
      responses:
        "200":
          description: The hint.
          content:
            application/json:
              schema:
                type: object
                properties:
                  grade: {type: integer}
                  solvable: {type: boolean, nullable: true, description: Null if the search met its limit.}
                  length: {type: integer, nullable: true, description: Moves from here.}
                  piece: {type: string, description: From grade 2.}
                  direction: {type: string, description: At grade 3.}
                  move: {type: string, description: At grade 3.}
                  help: {type: number, description: The share of the score that hints have cost so far.}
        "409": {description: "The attempt has ended, as `result` tells."}
        default: {$ref: "#/components/responses/Error"}

  /v1/puzzles/history:
    get:
      operationId: history
      summary: A player's standing, and their attempts from the latest backwards
      security: [{adminKey: []}, {playerToken: []}]
      parameters:
        - {name: player, in: query, schema: {$ref: "#/components/schemas/Player"}}
        - {$ref: "#/components/parameters/Kind"}
        - {name: limit, in: query, schema: {type: integer, maximum: 1000, default: 20}}
        - {name: from, in: query, schema: {type: string}, description: The `older` of the page before.}
      responses:
        "200":
          description: A player who has never played has a newcomer's standing.
          content:
            application/json:
              schema:
                type: object
                properties:
                  rating: {type: number}
                  deviation: {type: number}
                  level: {type: integer}
                  levelled_ms: {type: integer, description: "When that level was reached, in Unix ms."}
                  attempted: {type: integer}
                  solved: {type: integer}
                  older: {type: string, nullable: true}
                  attempts:
                    type: array
                    items:
                      description: With `started_ms`. One that has ended has `ended_ms` and a Result's keys.
                      allOf: [{$ref: "#/components/schemas/Offer"}]
        default: {$ref: "#/components/responses/Error"}

  /v1/puzzles/shared/{id}:
    get:
      operationId: shared
      summary: A puzzle, for somebody who has its link and no token
      security: []
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {description: "`kind`, `id`, `board`, `name`, `level` and `caps`, as in an Offer."}
        "410": {description: It is retired.}
        default: {$ref: "#/components/responses/Error"}

  /v1/puzzles/packs:
    get:
      operationId: packs
      summary: A kind's packs, and what a player has solved of them
      security: [{adminKey: []}, {playerToken: []}]
      parameters:
        - {name: player, in: query, schema: {$ref: "#/components/schemas/Player"}}
        - {$ref: "#/components/parameters/Kind"}
        - {name: name, in: query, schema: {type: string}, description: Only this pack.}
      responses:
        "200": {description: "`packs`, each with `name` and `puzzles` in order: `id`, `name`, `level`, `solved`. Retired ones are left out."}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: setPack
      summary: Make, replace or remove a pack
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, puzzles]
              properties:
                name: {type: string, maxLength: 200}
                puzzles: {type: array, maxItems: 500, items: {type: string}, description: "Ids of one kind, in order. None removes the pack. Otherwise its retired puzzles stay."}
      responses:
        "200": {description: "`name`, and the number of `places`."}
        "409": {description: A pack of another kind has that name.}
        default: {$ref: "#/components/responses/Error"}

  /v1/puzzles/daily:
    get:
      operationId: days
      summary: The puzzles of today and of days to come
      parameters: [{$ref: "#/components/parameters/Kind"}]
      responses:
        "200": {description: "`today`, and `days`, each with `day`, `id`, `name` and `level`."}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: setDay
      summary: Set a day's puzzle
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [id]
              properties:
                id: {type: string}
                day: {type: string, format: date, description: In UTC. Today if it is left out.}
      responses:
        "200": {description: As for GET.}
        default: {$ref: "#/components/responses/Error"}

  /v1/puzzles/tokens:
    post:
      operationId: token
      summary: Get a player's token
      description: With no `player` it makes a guest, which needs no key if the server takes guests.
      security: [{}, {adminKey: []}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                player: {$ref: "#/components/schemas/Player"}
      responses:
        "200": {description: "`player`, `token`, and `expires` in Unix seconds."}
        default: {$ref: "#/components/responses/Error"}

  /v1/puzzles/game:
    post:
      operationId: game
      summary: Answer a world's `throng_request`
      description: Takes `account`, `type` and `fields`, for puzzle_wanted or puzzle_answered.
      responses:
        "200": {description: "`type` and `fields`, of puzzle_offered or puzzle_judged."}
        default: {$ref: "#/components/responses/Error"}

  /v1/puzzles/analyse:
    post:
      operationId: analyse
      summary: Solve and grade a board
      requestBody: {$ref: "#/components/requestBodies/Draft"}
      responses:
        "200":
          description: >
            What `puzzle solve --metrics space --json` gives, and `rating`, `in_catalog` (an Entry or
            null) and, if there are caps, `within_caps`: the same keys and `rating` for play within them.
        default: {$ref: "#/components/responses/Error"}

  /v1/puzzles/analyse/edits:
    post:
      operationId: analyseEdits
      summary: The same, with the effect of an edit to each cell
      requestBody: {$ref: "#/components/requestBodies/Draft"}
      responses:
        "200": {description: "As for analyse, with `--metrics all`."}
        default: {$ref: "#/components/responses/Error"}

  /v1/puzzles/catalog:
    get:
      operationId: search
      summary: Search the catalog
      description: The lowest level comes first; by name or with `designed=1`, the newest.
      parameters:
        - {$ref: "#/components/parameters/Kind"}
        - {name: text, in: query, schema: {type: string}, description: "An id, a board, or part of a name in any case and accents."}
        - {name: designed, in: query, schema: {type: integer, enum: [0, 1]}, description: "1 for only the designed and the retired, 0 for only the rest."}
        - {name: level, in: query, schema: {type: integer}}
        - {name: pieces, in: query, schema: {type: integer}}
        - {name: unique, in: query, schema: {type: integer, enum: [0, 1]}, description: 1 for only those with one solution.}
        - {name: skip, in: query, schema: {type: integer}}
        - {name: limit, in: query, schema: {type: integer, maximum: 1000, default: 24}}
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                properties:
                  puzzles: {type: array, items: {$ref: "#/components/schemas/Entry"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: save
      summary: Add a designed puzzle
      description: One that is there keeps its caps, and its name if it has one.
      requestBody: {$ref: "#/components/requestBodies/Draft"}
      responses:
        "200": {description: "`added`, and the Entry as `puzzle`."}
        default: {$ref: "#/components/responses/Error"}

  /v1/puzzles/catalog/{id}:
    post:
      operationId: change
      summary: Rename, retire or restore a puzzle
      parameters: [{$ref: "#/components/parameters/Id"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                name: {type: string, maxLength: 200}
                retired: {type: boolean}
      responses:
        "200":
          description: The puzzle.
          content: {application/json: {schema: {$ref: "#/components/schemas/Entry"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/puzzles/settings:
    get:
      operationId: settings
      summary: A kind's settings
      parameters: [{$ref: "#/components/parameters/Kind"}]
      responses:
        "200": {$ref: "#/components/responses/Settings"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: changeSettings
      summary: Change those that are named
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Settings"}}}
      responses:
        "200": {$ref: "#/components/responses/Settings"}
        default: {$ref: "#/components/responses/Error"}

  /v1/puzzles/stock:
    get:
      operationId: stock
      summary: What is in stock
      responses:
        "200": {description: "For each kind its `settings`, the weights of its `scale`, and its `levels`."}
        default: {$ref: "#/components/responses/Error"}

  /v1/puzzles/metrics:
    get:
      operationId: metrics
      summary: Prometheus' text format. `puzzle serve` gives it at /metrics too.
      responses:
        "200": {description: "Stock and use by level, and the time that requests take."}

  /v1/puzzles/openapi.yaml:
    get:
      operationId: openapi
      summary: This document
      security: []
      responses:
        "200": {description: This document.}

  /healthz:
    get:
      operationId: health
      summary: Whether the store answers
      security: []
      responses:
        "200": {description: It does.}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    adminKey: {type: http, scheme: bearer}
    playerToken: {type: http, scheme: bearer}
  parameters:
    Attempt: {name: attempt, in: path, required: true, schema: {type: string}}
    Id: {name: id, in: path, required: true, schema: {type: string}}
    Kind: {name: kind, in: query, schema: {$ref: "#/components/schemas/Kind"}}
  requestBodies:
    Draft:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [board]
            properties:
              kind: {$ref: "#/components/schemas/Kind"}
              board: {type: string, description: A board or an id.}
              caps: {type: string, example: e5=2 c2=0}
              name: {type: string, maxLength: 200}
  responses:
    Error:
      description: A failure.
      content:
        application/json:
          schema: {type: object, properties: {error: {type: string}}}
    Settings:
      description: The settings.
      content: {application/json: {schema: {$ref: "#/components/schemas/Settings"}}}
    Result:
      description: How it ended.
      content:
        application/json:
          schema:
            type: object
            properties:
              attempt: {type: string}
              solved: {type: boolean}
              outcome: {type: string, enum: [solved, failed, given_up]}
              moves: {$ref: "#/components/schemas/Moves"}
              length: {type: integer}
              optimum: {type: integer}
              score: {type: number, minimum: 0, maximum: 1}
              hints: {type: integer, description: Positions at which one was given.}
              rating: {type: number}
              rating_change: {type: number}
              deviation: {type: number}
              player_level: {type: integer}
  schemas:
    Player: {type: string, minLength: 1, maxLength: 200, description: A token implies it.}
    Kind: {type: string, default: lunar, example: fling}
    Moves: {type: array, maxItems: 1000, items: {type: string}, example: [e5-e2, e2-left]}
    Settings:
      type: object
      properties:
        kind: {$ref: "#/components/schemas/Kind"}
        aim: {type: number, minimum: 0.05, maximum: 0.95}
        rule: {type: string, enum: [rating, level]}
        cap: {type: integer, minimum: 0, maximum: 99}
        reserve: {type: integer, minimum: 1, maximum: 1000000}
    Offer:
      type: object
      properties:
        attempt: {type: string}
        player: {type: string}
        kind: {type: string}
        id: {type: string}
        board: {type: string}
        name: {type: string, nullable: true}
        level: {type: integer}
        caps: {type: object, additionalProperties: {type: integer}, description: "Moves allowed, by starting cell."}
        puzzle_rating: {type: number}
        player_rating: {type: number}
        exhausted: {type: boolean, description: "If true, `wanted_level` and `notice` say more."}
        wanted_level: {type: integer}
        notice: {type: string}
        rated: {type: boolean, description: False for a puzzle that the player has met before.}
        pack: {type: string}
        place: {type: integer, description: "In the pack, from 1."}
        places: {type: integer}
        day: {type: string, format: date}
    Entry:
      type: object
      description: A row of `puzzle export`.
      properties:
        kind: {type: string}
        id: {type: string}
        board: {type: string}
        name: {type: string}
        caps: {type: string}
        level: {type: integer}
        rating: {type: number}
        difficulty: {type: number}
        alternatives: {type: number}
        unique: {type: boolean}
        pieces: {type: integer}
        pieces_used: {type: integer}
        skill_moves: {type: integer}
        served: {type: integer}
        ended: {type: integer}
        solved: {type: integer}
        solution: {$ref: "#/components/schemas/Moves"}
        designed: {type: boolean}
        retired: {type: boolean}
