"""The server's routes."""

import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import HTMLResponse, JSONResponse, Response

from kerasenti.plotting import messages
from kerasenti.plotting.heat_map import heat_maps_html
from kerasenti.plotting.pages import render
from kerasenti.runtime.predictions import with_predictions
from kerasenti.runtime.trained import TrainedModel
from kerasenti.serve import bodies
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.workflow.predict import score_table

_SCRIPT = Path(__file__).with_name("page.js")
# The browser may load nothing from any other host.
_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; img-src data:"
)
_WORKBOOKS = (".xlsx", ".xls")


def create_app(model: TrainedModel, language: str = "en", hosts: list[str] | None = None) -> FastAPI:
    """The ASGI application. With `hosts`, it answers only requests addressed to those names."""
    # FastAPI's own documentation pages load their scripts from other hosts.
    app = FastAPI(title="kerasenti", docs_url=None, redoc_url=None, openapi_url=None)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)
    labels = model.classes.ordered_names
    model.predict_proba(["好"])  # Load everything now, and not during the first request.
    with messages.language(language):
        page = render("serve.html", model=model.name)

    @app.exception_handler(KerasentiError)
    async def refuse(request: Request, error: KerasentiError) -> Response:
        return JSONResponse({"detail": str(error)}, 422)

    @app.get("/")
    async def show_page() -> Response:
        return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY})

    @app.get("/page.js")
    def show_script() -> Response:
        return Response(_SCRIPT.read_bytes(), media_type="text/javascript")

    @app.get("/health")
    async def health() -> Response:
        return JSONResponse({"status": "ok", "model": model.name, "labels": labels})

    @app.post("/predict")
    async def predict(request: Request) -> Response:
        body = await bodies.read_json(request, bodies.PredictBody, '{"texts": ["房间很干净"]}')
        return JSONResponse({"predictions": await run_in_threadpool(_predictions, model, body.texts)})

    @app.post("/explain")
    async def explain(request: Request) -> Response:
        body = await bodies.read_json(request, bodies.ExplainBody, '{"text": "房间很干净"}')
        return JSONResponse(await run_in_threadpool(_explanation, model, body.text, language))

    @app.post("/predict-file")
    async def predict_file(request: Request, name: str = "reviews.csv", text_column: str = "") -> Response:
        content = await bodies.read_bytes(request, bodies.MAX_FILE_BYTES)
        scored, suffix = await run_in_threadpool(_scored_file, model, content, name, text_column or None)
        headers = {"Content-Disposition": f'attachment; filename="scored{suffix}"'}
        return Response(scored, media_type="application/octet-stream", headers=headers)

    return app


def _predictions(model: TrainedModel, texts: list[str | None]) -> list[dict[str, Any]]:
    """As in a file, an empty text has no prediction."""
    labels, rows = model.classes.ordered_names, ([text or ""] for text in texts)
    return [
        {"label": label, "probabilities": None if label is None else dict(zip(labels, shares, strict=True))}
        for _, label, *shares in with_predictions(model, rows, 0)
    ]


def _explanation(model: TrainedModel, text: str, language: str) -> dict[str, Any]:
    explanation = model.explain(text)
    if not explanation.words:
        raise HTTPException(422, "The text is empty, or is a shop's placeholder. Give a review.")
    with messages.language(language):
        return {**asdict(explanation), "html": heat_maps_html(explanation)}


def _scored_file(
    model: TrainedModel, content: bytes, name: str, text_column: str | None
) -> tuple[bytes, str]:
    """A workbook comes back as a workbook, and any other file as CSV. Only the ending of `name` is used."""
    ending = name.rpartition(".")[2].lower()
    suffix = f".{ending}" if ending.isascii() and ending.isalnum() and len(ending) < 10 else ".csv"
    with tempfile.TemporaryDirectory() as folder, progress.silenced():
        source = Path(folder, f"upload{suffix}")
        scored = Path(folder, "scored.xlsx" if suffix in _WORKBOOKS else "scored.csv")
        source.write_bytes(content)
        try:
            score_table(model, source, scored, text_column=text_column)
        except KerasentiError as error:
            raise HTTPException(422, str(error).replace(str(source), source.name)) from None
        return scored.read_bytes(), scored.suffix
