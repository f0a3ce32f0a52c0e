//! `/status`, `/metrics` and the probes.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Context;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};

use super::state::WorkerState;
use super::table::TableState;
use crate::protocol::{LIVENESS_PATH, METRICS_PATH, METRICS_TYPE, READINESS_PATH, STATUS_PATH};

/// Serves in the background, for as long as the runtime lives.
pub(crate) async fn serve(address: SocketAddr, routes: Router) -> anyhow::Result<()> {
    let listener = tokio::net::TcpListener::bind(address).await;
    let listener = listener
        .with_context(|| format!("can't listen on {address}; give --listen a free address"))?;
    tracing::info!("serving http://{}{STATUS_PATH}", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(())
}

pub(crate) fn capture_routes(worker: Arc<WorkerState>) -> Router {
    type Worker = State<Arc<WorkerState>>;
    let status = async |State(worker): Worker, request: HeaderMap| {
        worker.polls.note(&request);
        Json(worker.report())
    };
    let rendered = async |State(it): Worker| metrics(it.metrics.render(&it.report()));
    Router::new()
        .route(STATUS_PATH, get(status))
        .route(LIVENESS_PATH, get(async || "ok"))
        .route(
            READINESS_PATH,
            get(async |State(it): Worker| readiness(it.is_ready())),
        )
        .route(METRICS_PATH, get(rendered))
        .with_state(worker)
}

pub(crate) fn table_routes(worker: Arc<TableState>) -> Router {
    type Worker = State<Arc<TableState>>;
    Router::new()
        .route(
            STATUS_PATH,
            get(async |State(it): Worker| Json(it.report())),
        )
        .route(LIVENESS_PATH, get(async || "ok"))
        .route(
            READINESS_PATH,
            get(async |State(it): Worker| readiness(it.report().loading)),
        )
        .route(
            METRICS_PATH,
            get(async |State(it): Worker| metrics(it.render_metrics())),
        )
        .with_state(worker)
}

fn readiness(is_ready: bool) -> StatusCode {
    if is_ready {
        StatusCode::OK
    } else {
        StatusCode::SERVICE_UNAVAILABLE
    }
}

fn metrics(text: Result<String, std::fmt::Error>) -> impl IntoResponse {
    let content_type = [(header::CONTENT_TYPE, METRICS_TYPE)];
    text.map(|text| (content_type, text))
        .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
}
