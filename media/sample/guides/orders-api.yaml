openapi: 3.1.0
info:
  title: Tidewater Tea orders
  version: 4.18.0
paths:
  /orders:
    post:
      summary: Turn a basket into an order
      parameters:
        - name: Idempotency-Key
          in: header
          required: true
          description: A repeated key returns the first order, and charges nothing.
          schema: { type: string, format: uuid }
      responses:
        '201': { $ref: '#/components/responses/Order' }
        '402': { description: The payment was refused }
        '409': { description: A product is out of stock }
  /orders/{id}:
    get:
      summary: Look up an order
      parameters:
        - { name: id, in: path, required: true, schema: { type: integer } }
      responses:
        '200': { $ref: '#/components/responses/Order' }
        '404': { description: No such order }
components:
  responses:
    Order:
      description: The order as it stands
      content:
        application/json:
          schema:
            type: object
            required: [id, status, totalCents]
            properties:
              id: { type: integer }
              status: { enum: [placed, paid, packed, shipped, refunded] }
              totalCents: { type: integer, minimum: 0 }
