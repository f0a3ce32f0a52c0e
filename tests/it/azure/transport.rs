//! AMQP over TLS, directly and inside a WebSocket.

use super::mock::tls::Certificates;
use super::mock::{Cloud, proxy};
use super::{assert_holds_all, filled_sandbox, manifest};
use crate::support::manifest::Manifest;
use crate::support::sandbox::{Sandbox, announced};

fn secure_hub(certificates: &Certificates, transport: &str, port: &str) -> (Sandbox, Manifest) {
    let sandbox = filled_sandbox(&certificates.sandbox_flags().each_ref().map(String::as_str));
    let address = announced(&sandbox.process, port).unwrap();
    let secure = sandbox
        .connection_string
        .replace("UseDevelopmentEmulator=true;", "");
    let manifest = manifest(&secure.replace(&sandbox.address.to_string(), &address))
        .with("source.transport", transport);
    (sandbox, manifest)
}

fn archives_only_from_a_trusted_hub(transport: &str, port: &str) {
    let mut cloud = Cloud::start();
    let hubs_own = Certificates::new();
    let (sandbox, manifest) = secure_hub(&hubs_own, transport, port);

    let mut worker = cloud.run_to_folder(&manifest, &[]);
    let message = worker.wait_problem("HubUnreachable");
    assert!(
        message.contains("certificate") && message.contains("SSL_CERT_FILE"),
        "{message}"
    );
    assert_eq!(sandbox.stats()["tokensAccepted"], 0);
    drop(worker);

    cloud.set("SSL_CERT_FILE", hubs_own.path("ca"));
    cloud
        .run_to_folder(&manifest, &["--until-caught-up"])
        .succeeds();
    assert_holds_all(cloud.folder.path(), &sandbox);
}

#[test]
fn amqp_over_tls() {
    archives_only_from_a_trusted_hub("Amqp", "amqps");
}

#[test]
fn amqp_over_web_sockets() {
    archives_only_from_a_trusted_hub("AmqpWebSockets", "wss");
}

#[test]
fn web_sockets_go_through_https_proxy_with_its_password_unless_no_proxy_names_the_hub() {
    for no_proxy in ["", "127.0.0.1"] {
        let mut cloud = Cloud::start();
        let (sandbox, manifest) = secure_hub(&cloud.certificates, "AmqpWebSockets", "wss");
        let hub = announced(&sandbox.process, "wss").unwrap().parse().unwrap();
        let (url, tunnels) = cloud.runtime.block_on(proxy::start(vec![hub]));
        cloud.set("HTTPS_PROXY", url);
        cloud.set("NO_PROXY", no_proxy);

        let mut worker = cloud.run_to_folder(&manifest, &["--until-caught-up"]);
        assert!(!worker.succeeds().stderr().contains("proxy%40pass"));

        assert_holds_all(cloud.folder.path(), &sandbox);
        assert_eq!(tunnels.lock().unwrap().contains(&hub), no_proxy.is_empty());
    }
}

#[test]
fn a_proxy_that_refuses_the_password_is_named_and_the_password_is_not() {
    let mut cloud = Cloud::start();
    let (_sandbox, manifest) = secure_hub(&cloud.certificates, "AmqpWebSockets", "wss");
    let (url, _) = cloud.runtime.block_on(proxy::start(Vec::new()));
    cloud.set("HTTPS_PROXY", url.replace("%40pass", "-mistyped"));

    let mut worker = cloud.run_to_folder(&manifest, &[]);
    let message = worker.wait_problem("HubUnreachable");

    assert!(
        message.contains("proxy authorization") && message.contains("HTTPS_PROXY"),
        "{message}"
    );
    assert!(!message.contains("AmqpWebSockets") && !worker.stderr().contains("mistyped"));
}

#[test]
fn web_sockets_refuse_a_connection_string_without_tls() {
    let sandbox = filled_sandbox(&[]);
    let manifest = manifest(&sandbox.connection_string).with("source.transport", "AmqpWebSockets");
    let error = Cloud::start()
        .run_to_folder(&manifest, &["--until-caught-up"])
        .fails();
    assert!(
        error.contains("ConnectionStringInvalid") && error.contains("spec.source.transport"),
        "{error}"
    );
}
