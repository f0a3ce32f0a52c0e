//! The HTTP API through which tests and benchmarks fill the hub, disturb it and count.

mod events;
mod faults;
mod stats;

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post, put};

use super::namespace::Shared;
use super::refusal::Refusal;

const MAX_REQUEST_BYTES: usize = 256 << 20;

type Sandbox = State<Arc<Shared>>;
type Outcome = Result<StatusCode, Refusal>;
const DONE: Outcome = Ok(StatusCode::NO_CONTENT);

pub(super) fn routes(shared: Arc<Shared>) -> Router {
    Router::new()
        .route("/hubs/{hub}/partitions/{id}/events", post(events::append))
        .route("/hubs/{hub}/backlog", post(events::backlog))
        .route("/hubs/{hub}/traffic", put(events::traffic))
        .route("/hubs/{hub}/partitions/{id}/expire", post(faults::expire))
        .route("/hubs/{hub}/partitions/{id}/compact", post(faults::compact))
        .route("/hubs/{hub}/partitions", put(faults::add_partitions))
        .route("/hubs/{hub}/recreate", post(faults::recreate))
        .route("/hubs/{hub}/refuse-offsets", put(faults::refuse_offsets))
        .route("/silence", post(faults::silence))
        .route("/disconnect", post(faults::disconnect))
        .route("/key", put(faults::rotate_key))
        .route("/throughput-units", put(faults::throttle))
        .route("/server-busy", put(faults::server_busy))
        .route("/stats", get(stats::stats))
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .with_state(shared)
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status =
            StatusCode::from_u16(self.condition.status()).unwrap_or(StatusCode::BAD_REQUEST);
        (status, self.description).into_response()
    }
}
