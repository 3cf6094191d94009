openapi: 3.0.3
info:
  title: throng forecast serve
  version: "1"
  description: A webhook for Agones' FleetAutoscaler. Agones sets no header, so the key may be in the URL.
components:
  securitySchemes:
    adminKey: {type: http, scheme: bearer}
    adminKeyInUrl: {type: apiKey, in: query, name: key}
paths:
  /v1/scale:
    post:
      operationId: scale
      summary: Learn a fleet's load, and say how many game servers it should have
      description: Also at /scale, the path in Agones' examples, and at /.
      security: [{adminKey: []}, {adminKeyInUrl: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [request]
              properties:
                request:
                  type: object
                  required: [uid, name, status]
                  properties:
                    uid: {type: string}
                    name: {type: string, maxLength: 180}
                    namespace: {type: string, maxLength: 63, default: default}
                    status:
                      type: object
                      properties:
                        replicas: {type: integer}
                        readyReplicas: {type: integer}
                        allocatedReplicas: {type: integer, minimum: 0}
                        reservedReplicas: {type: integer, minimum: 0}
      responses:
        "200":
          description: The review, with its response.
          content:
            application/json:
              schema:
                type: object
                properties:
                  request: {type: object}
                  response:
                    type: object
                    required: [uid, scale, replicas]
                    properties:
                      uid: {type: string}
                      scale: {type: boolean, description: False if the fleet already has that many.}
                      replicas: {type: integer}
        "400": {description: 'Not a review. {"error": "..."} says why.'}
        "401": {description: The key is missing or wrong.}
        "503": {description: One fleet more than the limit.}
  /healthz:
    get:
      operationId: health
      summary: Whether it is serving
      responses:
        "200": {description: It is.}
  /v1/openapi.yaml:
    get:
      operationId: openapi
      summary: This document
      responses:
        "200": {description: This document.}
