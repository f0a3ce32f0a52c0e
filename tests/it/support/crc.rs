//! Azure's check of `x-ms-content-crc64`, which Azurite lacks, by another library than the product's.

use base64::prelude::{BASE64_STANDARD, Engine};
use crc::{CRC_64_NVME, Crc};

use super::container::account_sas;

pub const HEADER: &str = "x-ms-content-crc64";

pub fn crc64(content: &[u8]) -> String {
    static CRC: Crc<u64> = Crc::<u64>::new(&CRC_64_NVME);
    BASE64_STANDARD.encode(CRC.checksum(content).to_le_bytes())
}

pub fn header<'a>(head: &'a str, name: &str) -> Option<&'a str> {
    let mut headers = head.lines().filter_map(|line| line.split_once(": "));
    let (_, value) = headers.find(|(key, _)| key.eq_ignore_ascii_case(name))?;
    Some(value)
}

/// The head to pass on to Azurite, or the code with which Azure would refuse the request.
pub fn check(head: &str, body: &[u8]) -> Result<String, &'static str> {
    let Some(stated) = header(head, HEADER) else {
        return Ok(head.into());
    };
    if header(head, "content-md5").is_some() {
        return Err("BothCrc64AndMd5Specified");
    } else if stated != crc64(body) {
        return Err("Crc64Mismatch");
    }
    let head = head.replace(&format!("{HEADER}: {stated}\r\n"), "");
    // A key's signature covers the header that is now gone.
    let Some(signed) = header(&head, "authorization").filter(|it| it.starts_with("SharedKey"))
    else {
        return Ok(head);
    };
    let target = head.split(' ').nth(1).unwrap();
    let joint = if target.contains('?') { '&' } else { '?' };
    Ok(head
        .replacen(target, &format!("{target}{joint}{}", account_sas()), 1)
        .replace(&format!("authorization: {signed}\r\n"), ""))
}
