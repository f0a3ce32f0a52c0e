//! Whether the notifications' endpoint can be reached. Nothing is posted, and no key is sent.

use reqwest::header::HeaderValue;
use url::Url;

use super::finding::{Finding, Subject};
use super::patience::Patience;
use crate::azure::{Secret, http_client, root_cause};
use crate::fault::{Fault, Reason};

pub(super) async fn reach(url: &str) -> Finding {
    match knock(url).await {
        Ok(origin) => Subject::Notification.passed(format!(
            "{origin} answers. Only an event would prove its path, credentials and schema, and none was posted"
        )),
        Err(fault) => Subject::Notification.failed(fault),
    }
}

/// At the origin alone: any request for the path might run a handler, and is often its password.
async fn knock(url: &str) -> Result<String, Fault> {
    let url = Url::parse(url).map_err(|error| {
        let message = format!("spec.notification.url can't be used ({error}). Correct it");
        Fault::new(Reason::InvalidSpec, message)
    })?;
    let origin = url.origin().ascii_serialization();
    let answer = async {
        let request = http_client()?.head(&origin);
        request.timeout(Patience::SHORT.duration()).send().await
    };
    if let Err(error) = answer.await {
        let cause = root_cause(&error.without_url());
        let message = format!(
            "{origin} can't be reached ({cause}), so notifications would wait. Check spec.notification.url and \
             the network"
        );
        return Err(Fault::new(Reason::NotificationFailed, message));
    }
    Ok(origin)
}

pub(super) fn read_key(secret: &Secret) -> Result<(), Fault> {
    HeaderValue::from_str(secret.read()?.trim()).map_err(|_| {
        let message =
            format!("{secret} is not fit for a header. Put the endpoint's key there, as one line");
        Fault::new(Reason::NotificationFailed, message)
    })?;
    Ok(())
}
