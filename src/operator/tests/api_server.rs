//! A stand-in for the API server. It lists what it was given, streams what a test sends, and
//! records writes without acting on them.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{Query, State};
use axum::http::{Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use futures::StreamExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::time::{Instant, sleep};
use tokio_util::task::AbortOnDropHandle;

/// Objects are filed under their plural, such as `pods`.
#[derive(Default)]
pub(super) struct Records {
    pub objects: Vec<(&'static str, Value)>,
    /// Its listing is not answered while this names it.
    pub withheld: Option<&'static str>,
    /// Requests for it get this status, as when its CRD or the right to it is missing.
    pub refused: Option<(&'static str, StatusCode)>,
    pub refusals: usize,
    pub watches: HashMap<String, UnboundedSender<String>>,
    /// Path and body.
    pub writes: Vec<(String, Value)>,
}

pub(super) struct ApiServer {
    pub client: kube::Client,
    pub records: Arc<Mutex<Records>>,
    _task: AbortOnDropHandle<()>,
}

impl ApiServer {
    pub(super) async fn start(records: Records) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let records = Arc::new(Mutex::new(records));
        let routes = Router::new().fallback(respond).with_state(records.clone());
        let serve = async { axum::serve(listener, routes).await.unwrap() };
        Self {
            client: kube::Config::new(url.parse().unwrap()).try_into().unwrap(),
            records,
            _task: AbortOnDropHandle::new(tokio::spawn(serve)),
        }
    }

    pub(super) async fn watch_of(&self, plural: &str) -> UnboundedSender<String> {
        wait_for("a watch", || {
            self.records.lock().unwrap().watches.get(plural).cloned()
        })
        .await
    }

    /// `change` is `ADDED`, `MODIFIED` or `DELETED`.
    pub(super) async fn send(&self, plural: &str, change: &str, object: Value) {
        let line = format!("{}\n", json!({"type": change, "object": object}));
        self.watch_of(plural).await.unbounded_send(line).unwrap();
    }

    /// Takes the oldest write to `path`, waiting for one if need be.
    pub(super) async fn next_write(&self, path: &str) -> Value {
        let take = || {
            let writes = &mut self.records.lock().unwrap().writes;
            let index = writes.iter().position(|(it, _)| it == path)?;
            Some(writes.remove(index).1)
        };
        wait_for(path, take).await
    }
}

pub(super) async fn wait_for<T>(what: &str, probe: impl Fn() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        sleep(Duration::from_millis(5)).await;
    }
}

async fn respond(
    State(records): State<Arc<Mutex<Records>>>,
    method: Method,
    uri: Uri,
    Query(query): Query<HashMap<String, String>>,
    body: Bytes,
) -> Response {
    let lock = || records.lock().unwrap();
    if method != Method::GET {
        let object: Value = serde_json::from_slice(&body).unwrap();
        lock().writes.push((uri.path().into(), object.clone()));
        return Json(object).into_response();
    }
    let (_, place) = uri.path().split_once("/namespaces/team/").unwrap();
    if let Some((plural, name)) = place.split_once('/') {
        return get(&lock(), plural, name);
    }
    let refused = lock().refused.filter(|(plural, _)| *plural == place);
    if let Some((_, code)) = refused {
        lock().refusals += 1;
        return (
            code,
            Json(json!({"status": "Failure", "code": code.as_u16()})),
        )
            .into_response();
    }
    if query.contains_key("watch") {
        let (sender, lines) = unbounded();
        lock().watches.insert(place.into(), sender);
        return Body::from_stream(lines.map(Ok::<_, Infallible>)).into_response();
    }
    wait_for("a listing's release", || {
        (lock().withheld != Some(place)).then_some(())
    })
    .await;
    list(&lock(), place, query.get("labelSelector"))
}

fn get(records: &Records, plural: &str, name: &str) -> Response {
    let mut objects = records.objects.iter();
    match objects.find(|(it, object)| *it == plural && object["metadata"]["name"] == name) {
        Some((_, object)) => Json(object).into_response(),
        None => {
            let status = json!({"status": "Failure", "reason": "NotFound", "code": 404});
            (StatusCode::NOT_FOUND, Json(status)).into_response()
        }
    }
}

fn list(records: &Records, plural: &str, selector: Option<&String>) -> Response {
    let is_selected = |labels: &Value| {
        let mut terms = selector.into_iter().flat_map(|it| it.split(','));
        terms.all(|term| match term.split_once('=') {
            Some((key, value)) => labels[key] == value,
            None => labels.get(term).is_some(),
        })
    };
    let items: Vec<_> = records
        .objects
        .iter()
        .filter(|(it, object)| *it == plural && is_selected(&object["metadata"]["labels"]))
        .map(|(_, object)| object)
        .collect();
    Json(json!({"metadata": {"resourceVersion": "1"}, "items": items})).into_response()
}
