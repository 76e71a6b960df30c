-- The shop's tables, for PostgreSQL. Money is in euro cents.

CREATE TYPE order_status AS ENUM ('placed', 'paid', 'packed', 'shipped', 'refunded');

CREATE TABLE products (
    sku         text PRIMARY KEY,
    name        text NOT NULL,
    family      text NOT NULL CHECK (family IN ('black', 'green', 'oolong', 'white', 'herbal')),
    price_cents integer NOT NULL CHECK (price_cents >= 0),
    in_stock    integer NOT NULL DEFAULT 0
);

CREATE TABLE orders (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    idempotency_key uuid NOT NULL UNIQUE,
    country         char(2) NOT NULL,
    status          order_status NOT NULL DEFAULT 'placed',
    placed_at       timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE order_lines (
    order_id    bigint NOT NULL REFERENCES orders ON DELETE CASCADE,
    sku         text NOT NULL REFERENCES products,
    quantity    integer NOT NULL CHECK (quantity > 0),
    -- The price when the order was placed, which a later sale must not change.
    price_cents integer NOT NULL,
    PRIMARY KEY (order_id, sku)
);

CREATE INDEX orders_by_status ON orders (status, placed_at);
