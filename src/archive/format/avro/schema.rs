//! What every file of Azure's Capture declares.

/// Byte for byte Azure's, since readers compare it as text.
pub(super) const SCHEMA: &str = concat!(
    r#"{"type":"record","name":"EventData","namespace":"Microsoft.ServiceBus.Messaging","fields":["#,
    r#"{"name":"SequenceNumber","type":"long"},"#,
    r#"{"name":"Offset","type":"string"},"#,
    r#"{"name":"EnqueuedTimeUtc","type":"string"},"#,
    r#"{"name":"SystemProperties","type":{"type":"map","values":["long","double","string","bytes"]}},"#,
    r#"{"name":"Properties","type":{"type":"map","values":["long","double","string","bytes","null"]}},"#,
    r#"{"name":"Body","type":["null","bytes"]}]}"#,
);

/// .NET's `M/d/yyyy h:mm:ss tt`.
pub(super) const DATE_FORMAT: &str = "%-m/%-d/%Y %-I:%M:%S %p";
