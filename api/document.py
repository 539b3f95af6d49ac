"""Prints the OpenAPI document, from which the board's client is generated: python -m api.document."""

import json

from api.app import described_app

if __name__ == "__main__":
    print(json.dumps(described_app().openapi()))
