mod api_server;
pub(super) mod echo;
mod kinds;
pub(super) mod lua;
mod supervisor;
pub(super) mod values;
