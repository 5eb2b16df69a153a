"""A rental shop's lake, as delta-rs and a landing job would write it.

shop.py build LAKE      writes the tables and files
shop.py scratch LAKE    adds an analyst's table
shop.py dump LAKE       prints every row and record, one on each line
"""

import datetime
import decimal
import gzip
import json
import os
import pathlib
import random
import sys
from typing import Any

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, write_deltalake

Row = dict[str, Any]
GIVEN = "Mary John Linda Peter Susan David Karen Paul Nancy Mark Laura Frank".split()
FAMILY = "Smith Jones Miller Davis Wilson Moore Taylor Clark Lewis Walker".split()
HER = 7


def people() -> list[Row]:
    rows = []
    for n in range(1, 41):
        first, last = ("Zenobia", "Quillfeather") if n == HER else (GIVEN[n % 12], FAMILY[n % 10])
        rows.append({"customer_id": n, "store_id": 1 + n % 2, "first_name": first, "last_name": last,
                     "email": f"{first}.{last}{n}@example.org".lower(), "address_id": n + 10, "active": True})
    return rows


def street(address_id: int) -> str:
    return "9 Marzipan Lane" if address_id == HER + 10 else f"{address_id * 3} Elm Street"


def phone(address_id: int) -> str:
    return f"+44 20 7946 0{100 + address_id * 13}"


def tables() -> dict[str, list[Row]]:
    seeded = random.Random(17)
    customers = people()
    her = customers[HER - 1]
    day = datetime.datetime(2024, 5, 1, tzinfo=datetime.timezone.utc)
    rentals = [{"rental_id": n, "rented_at": day + datetime.timedelta(hours=n), "inventory_id": seeded.randint(1, 30),
                "customer_id": 1 + n % 40, "staff_id": 1 + n % 2} for n in range(1, 121)]
    tickets = [{"ticket_id": 500 + n, "requester_email": one["email"], "staff_id": 1, "status": "open",
                "body": f"Hello, this is {one['first_name']}. My disc will not play."} for n, one in enumerate(customers[:12])]
    tickets[0]["body"] = f"My neighbour ({her['email'].upper()}, 020 7946 0321) has my disc. Please ask her."
    return {
        "country": [{"country_id": 1, "country": "United Kingdom"}],
        "city": [{"city_id": n, "city": name, "country_id": 1} for n, name in enumerate(["Hull", "York", "Bath"], 1)],
        "address": [{"address_id": n, "address": street(n), "district": "Kent", "city_id": 1 + n % 3,
                     "postal_code": f"CT{n} 2AB", "phone": phone(n)} for n in range(1, 51)],
        "customer": customers,
        "staff": [{"staff_id": n, "first_name": name, "last_name": "Hill", "email": f"{name}@shop.example".lower(),
                   "address_id": n, "store_id": n} for n, name in enumerate(["Mike", "Jon"], 1)],
        "store": [{"store_id": n, "manager_staff_id": n, "address_id": n + 2} for n in (1, 2)],
        "language": [{"language_id": n, "name": name} for n, name in enumerate(["English", "Italian", "German"], 1)],
        "category": [{"category_id": n, "name": name} for n, name in enumerate(["Action", "Comedy", "Horror"], 1)],
        "film": [{"film_id": n, "title": f"Voyage {n}", "description": "A long tale of a dog and a boat", "language_id": 1,
                  "rental_rate": decimal.Decimal("2.99")} for n in range(1, 11)],
        "film_category": [{"film_id": n, "category_id": 1 + n % 3} for n in range(1, 11)],
        "inventory": [{"inventory_id": n, "film_id": 1 + n % 10, "store_id": 1 + n % 2} for n in range(1, 31)],
        "rental": rentals,
        "payment": [{"payment_id": 9000 + one["rental_id"], "customer_id": one["customer_id"], "staff_id": one["staff_id"],
                     "rental_id": one["rental_id"], "amount": decimal.Decimal("4.99"),
                     "billing_address": street(one["customer_id"] + 10)} for one in rentals],
        "tickets": tickets,
        "ticket_comments": [{"comment_id": n, "ticket_id": 500 + n, "comment": f"We rang {one['last_name']} about the disc today"}
                            for n, one in enumerate(customers[:12])],
    }


def build(lake: pathlib.Path) -> None:
    for name, rows in tables().items():
        write_deltalake(lake / "shop" / name, pa.Table.from_pylist(rows))
    some = people()[4:9]
    write_deltalake(lake / "quarantine/customer", pa.Table.from_pylist([{k: str(v) for k, v in one.items()} for one in some]))
    write_deltalake(lake / "dead_letters", pa.table({"offset": list(range(5)), "payload": [json.dumps(one) for one in some]}))
    landing = lake / "landing/customer/2024"
    landing.mkdir(parents=True)
    lines = [";".join(name.upper() for name in some[0])] + [";".join(map(str, one.values())) for one in some]
    (landing / "a.csv").write_bytes(("Customers of May\r\n" + "\r\n".join(lines) + "\r\n").encode("utf-8-sig"))
    (landing / "b.jsonl.gz").write_bytes(gzip.compress("".join(json.dumps(one) + "\n" for one in some).encode()))
    pq.write_table(pa.Table.from_pylist(some), landing / "c.parquet")
    kinds = {int: "long", str: "string", bool: "boolean"}
    with open(landing / "d.avro", "wb") as out:
        fastavro.writer(out, {"type": "record", "name": "c", "fields": [{"name": k, "type": kinds[type(v)]} for k, v in some[0].items()]}, some)


def records(path: pathlib.Path) -> list[Any]:
    if path.name == "_delta_log":
        return [row for file in DeltaTable(path.parent).file_uris() for row in pq.read_table(file).to_pylist()]
    if path.suffix == ".avro":
        with open(path, "rb") as avro:
            return list(fastavro.reader(avro))
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).splitlines(keepends=True)


def main(command: str, lake: pathlib.Path) -> None:
    if command == "build":
        build(lake)
    elif command == "scratch":
        write_deltalake(lake / "tmp/winback", pa.table({"customer_id": [6, HER], "contact": [one["email"] for one in people()[5:HER]]}))
    else:
        places = [log for log in lake.rglob("_delta_log") if "_lethe" not in log.parts] + list(lake.glob("landing/*/*/[a-z]*"))
        for place in sorted(places):
            for record in records(place):
                print(place.relative_to(lake), record)


main(sys.argv[1], pathlib.Path(sys.argv[2]))
sys.stdout.flush()
# The threads of delta-rs can abort an interpreter that is shutting down.
os._exit(0)
