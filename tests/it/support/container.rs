//! A container in Azurite, reached over plain REST with an account SAS.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, Mac};
use reqwest::{Method, RequestBuilder};

use super::archive::Archive;
use super::azurite::{self, ACCOUNT, Azurite, KEY};
use super::http::{self, send};

/// A query string that allows everything in Azurite's account.
pub fn account_sas() -> String {
    account_sas_allowing("rwdlac")
}

pub fn account_sas_allowing(permissions: &str) -> String {
    let (expiry, version) = ("2099-01-01T00:00:00Z", "2019-12-12");
    let signed = format!("{ACCOUNT}\n{permissions}\nb\nsco\n\n{expiry}\n\n\n{version}\n");
    let key = BASE64_STANDARD.decode(KEY).unwrap();
    url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs([("sv", version), ("ss", "b"), ("srt", "sco")])
        .extend_pairs([("sp", permissions), ("se", expiry)])
        .append_pair("sig", &signature(&key, &signed))
        .finish()
}

/// HMAC-SHA256 in base64, as both Azure services sign.
pub fn signature(key: &[u8], text: &str) -> String {
    let mac = Hmac::<sha2::Sha256>::new_from_slice(key).unwrap();
    BASE64_STANDARD.encode(mac.chain_update(text).finalize().into_bytes())
}

pub struct Container {
    pub azurite: Arc<Azurite>,
    pub name: String,
}

impl Container {
    /// Under a name of its own, so that tests can share an Azurite.
    pub fn create(azurite: Arc<Azurite>) -> Self {
        Self::create_named(azurite, format!("archive-{:08x}", rand::random::<u32>()))
    }

    pub fn create_named(azurite: Arc<Azurite>, name: String) -> Self {
        let container = Self { azurite, name };
        send(container.request(Method::PUT, "?restype=container&")).ok();
        container
    }

    pub fn connection_string(&self) -> String {
        azurite::connection_string(self.azurite.address)
    }

    /// Every file, as fastavro reads it.
    pub fn audit(&self) -> Archive {
        Archive::read(&["--container", &self.connection_string(), &self.name])
    }

    /// Of committed blobs, in order.
    pub fn names(&self) -> Vec<String> {
        self.list("?restype=container&comp=list&")
    }

    /// With those that have only staged blocks.
    pub fn names_even_uncommitted(&self) -> Vec<String> {
        self.list("?restype=container&comp=list&include=uncommittedblobs&")
    }

    /// Of all the containers in its account.
    pub fn neighbours(&self) -> Vec<String> {
        let (azurite, name) = (self.azurite.clone(), String::new());
        Self { azurite, name }.list("?comp=list&")
    }

    /// The blobs, without the folders, that a listing with that query gives.
    pub fn listed_by(&self, query: &str) -> Vec<String> {
        let names = self.list(&format!("?{query}&")).into_iter();
        names.filter(|name| !name.ends_with('/')).collect()
    }

    fn list(&self, query: &str) -> Vec<String> {
        let listing = send(self.request(Method::GET, query)).ok();
        let name = |entry: &str| entry.split_once("</Name>").unwrap().0.to_owned();
        listing.text().split("<Name>").skip(1).map(name).collect()
    }

    /// Every committed blob's name and content.
    pub fn snapshot(&self) -> Vec<(String, Option<Vec<u8>>)> {
        let read = |name: String| (name.clone(), self.get(&name));
        self.names().into_iter().map(read).collect()
    }

    pub fn get(&self, blob: &str) -> Option<Vec<u8>> {
        let reply = send(self.request(Method::GET, &format!("/{blob}?")));
        (reply.status != 404).then(|| reply.ok().body)
    }

    pub fn put(&self, blob: &str, content: &[u8]) {
        // So that the audit doesn't ask it for the metadata that our own files have.
        self.put_with(blob, content, [("x-ms-meta-planted".into(), "true")]);
    }

    pub fn put_with<'a>(
        &self,
        blob: &str,
        content: &[u8],
        headers: impl IntoIterator<Item = (String, &'a str)>,
    ) {
        let mut request = self.request(Method::PUT, &format!("/{blob}?"));
        for (name, value) in headers {
            request = request.header(name, value);
        }
        let request = request.header("x-ms-blob-type", "BlockBlob");
        let request = request.header("content-length", content.len());
        send(request.body(content.to_vec())).ok();
    }

    pub fn delete(&self, blob: &str) {
        send(self.request(Method::DELETE, &format!("/{blob}?"))).ok();
    }

    /// A block whose ID is shorter than ours.
    pub fn stage_foreign_block(&self, blob: &str) {
        let request = self.request(Method::PUT, &format!("/{blob}?comp=block&blockid=YWJj&"));
        send(request.body("another tool's")).ok();
    }

    pub fn delete_container(&self) {
        send(self.request(Method::DELETE, "?restype=container&")).ok();
    }

    /// A query string that allows everything in this container, and nothing in another.
    pub fn sas(&self) -> String {
        self.sas_allowing("racwdl")
    }

    pub fn sas_allowing(&self, permissions: &str) -> String {
        let (expiry, version) = ("2099-01-01T00:00:00Z", "2019-12-12");
        let resource = format!("/blob/{ACCOUNT}/{}", self.name);
        let signed =
            format!("{permissions}\n\n{expiry}\n{resource}\n\n\n\n{version}\nc\n\n\n\n\n\n");
        let key = BASE64_STANDARD.decode(KEY).unwrap();
        url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs([
                ("sv", version),
                ("sr", "c"),
                ("sp", permissions),
                ("se", expiry),
            ])
            .append_pair("sig", &signature(&key, &signed))
            .finish()
    }

    fn request(&self, method: Method, rest: &str) -> RequestBuilder {
        let (address, name, sas) = (self.azurite.address, &self.name, account_sas());
        http::request(
            method,
            &format!("http://{address}/{ACCOUNT}/{name}{rest}{sas}"),
        )
    }
}
