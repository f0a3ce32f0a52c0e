//! What every handler takes and returns.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::sandbox::namespace::Shared;
use crate::sandbox::refusal::Refusal;
pub(super) type Sandbox = State<Arc<Shared>>;

pub(super) type Outcome = Result<StatusCode, Refusal>;

pub(super) const DONE: Outcome = Ok(StatusCode::NO_CONTENT);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status =
            StatusCode::from_u16(self.condition.status()).unwrap_or(StatusCode::BAD_REQUEST);
        (status, self.description).into_response()
    }
}
