//! The HTTP client for Azure's services.

pub(crate) fn http_client() -> reqwest::Result<reqwest::Client> {
    http_client_builder().build()
}

/// It honours `HTTPS_PROXY` and `NO_PROXY`. A redirect could take credentials to another host.
pub(super) fn http_client_builder() -> reqwest::ClientBuilder {
    let builder = reqwest::Client::builder().no_gzip().no_deflate();
    // The Delta kernel compiles HTTP/2 in, on which one stalled upload could hold up every call.
    let builder = builder.http1_only();
    builder.redirect(reqwest::redirect::Policy::none())
}
