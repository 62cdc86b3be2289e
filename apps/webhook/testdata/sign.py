"""Signs standard input with a sender's own library: sign.py SCHEME SECRET SECONDS

It prints the headers as a JSON object.
"""

import json
import sys
from datetime import UTC, datetime

from slack_sdk.signature import SignatureVerifier
from standardwebhooks.webhooks import Webhook
from stripe import WebhookSignature


def sign(scheme: str, secret: str, seconds: int, body: str) -> dict[str, str | None]:
    if scheme == "standard":
        at = datetime.fromtimestamp(seconds, UTC)
        return {
            "webhook-id": "msg_1",
            "webhook-timestamp": str(seconds),
            "webhook-signature": Webhook(secret).sign("msg_1", at, body),
        }
    if scheme == "stripe":
        header = WebhookSignature.generate_signature_header(body, secret, seconds)
        return {"Stripe-Signature": header}
    if scheme == "slack":
        return {
            "X-Slack-Request-Timestamp": str(seconds),
            "X-Slack-Signature": SignatureVerifier(secret).generate_signature(
                timestamp=str(seconds), body=body
            ),
        }
    sys.exit(f"no library signs as {scheme}")


if __name__ == "__main__":
    text = sys.stdin.buffer.read().decode()
    print(json.dumps(sign(sys.argv[1], sys.argv[2], int(sys.argv[3]), text)))
