"""traced.py COMMAND...: a client and a service that each export their own spans, around a stdio server."""

import asyncio
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from mcp import Client, StdioServerParameters
from opentelemetry import propagate, trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor


def provider(service):
    made = TracerProvider(resource=Resource.create({"service.name": service}))
    made.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter()))
    return made


class Billing(BaseHTTPRequestHandler):
    tracer = provider("billing").get_tracer("billing")

    def do_GET(self):
        with self.tracer.start_as_current_span("find invoice", propagate.extract(self.headers)):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"total": 7}')


async def main(command, *arguments):
    billing = HTTPServer(("127.0.0.1", 0), Billing)
    threading.Thread(target=billing.serve_forever, daemon=True).start()
    trace.set_tracer_provider(provider("agent"))
    variables = {**os.environ, "BILLING": f"http://127.0.0.1:{billing.server_port}"}
    async with Client(StdioServerParameters(command=command, args=list(arguments), env=variables)) as client:
        with trace.get_tracer("agent").start_as_current_span("answer the user"):
            print((await client.call_tool("latest_invoice", {})).structured_content)


asyncio.run(main(*sys.argv[1:]))
