//! The operator's probes and metrics. A replica that stands by is ready too, or no rollout would end.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::{Router, routing::get};
use tokio::net::TcpListener;

use super::context::Context;
use crate::protocol::{LIVENESS_PATH, METRICS_PATH, METRICS_TYPE, READINESS_PATH};

pub(super) async fn serve(listener: TcpListener, context: Arc<Context>) -> std::io::Result<()> {
    let routes = Router::new()
        .route(LIVENESS_PATH, get("ok\n"))
        .route(READINESS_PATH, get(readiness))
        .route(METRICS_PATH, get(metrics));
    axum::serve(listener, routes.with_state(context)).await
}

async fn readiness(State(context): State<Arc<Context>>) -> impl IntoResponse {
    if context.connected.load(Ordering::Relaxed) {
        (StatusCode::OK, "ok\n")
    } else {
        (
            StatusCode::SERVICE_UNAVAILABLE,
            "cannot read the Lease: see the operator's log\n",
        )
    }
}

async fn metrics(State(context): State<Arc<Context>>) -> impl IntoResponse {
    let content_type = [(header::CONTENT_TYPE, METRICS_TYPE)];
    context
        .metrics
        .encode()
        .map(|text| (content_type, text))
        .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
}
