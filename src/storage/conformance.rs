//! What the product relies on from storage. The simulation's, the folder and Azurite all pass it.

use bytes::Bytes;

use super::read::Metadata;
use super::write::{BlockId, Conditional, Content, Storage};

pub(crate) async fn check(store: &dyn Storage) {
    checkpoints_swap_only_from_the_present_version(store).await;
    one_of_many_racing_writers_wins(store).await;
    a_deleted_checkpoint_is_absent_and_its_version_void(store).await;
    a_name_is_committed_once(store).await;
    staged_blocks_are_unseen_and_kept_apart_by_nonce(store).await;
    a_missing_block_fails_the_commit(store).await;
    another_writers_blocks_do_not_hold_a_name(store).await;
}

fn labelled(label: &str) -> Metadata {
    [("intent".to_owned(), label.to_owned())].into()
}

async fn size_and_metadata(store: &dyn Storage, name: &str) -> (u64, Metadata) {
    let file = store.look_up(name).await.unwrap().unwrap();
    assert_eq!(file.name, name);
    (file.bytes, file.metadata)
}

fn whole(text: &'static str) -> Content {
    Content::Whole(Bytes::from(text))
}

async fn checkpoints_swap_only_from_the_present_version(store: &dyn Storage) {
    assert_eq!(store.read_checkpoint("0").await, Ok(None));
    let first = store
        .swap_checkpoint("0", "one".into(), None)
        .await
        .unwrap()
        .done()
        .unwrap();
    assert_eq!(
        store.swap_checkpoint("0", "two".into(), None).await,
        Ok(Conditional::Rejected)
    );
    assert_eq!(
        store.read_checkpoint("0").await,
        Ok(Some(("one".into(), first.clone())))
    );
    let second = store
        .swap_checkpoint("0", "two".into(), Some(&first))
        .await
        .unwrap()
        .done()
        .unwrap();
    assert_eq!(
        store
            .swap_checkpoint("0", "three".into(), Some(&first))
            .await,
        Ok(Conditional::Rejected)
    );
    assert_eq!(
        store
            .swap_checkpoint("1", "three".into(), Some(&second))
            .await,
        Ok(Conditional::Rejected)
    );
    assert_eq!(
        store.read_checkpoint("0").await,
        Ok(Some(("two".into(), second.clone())))
    );
    assert_eq!(store.read_checkpoint("1").await, Ok(None));
    store
        .swap_checkpoint("0", "".into(), Some(&second))
        .await
        .unwrap()
        .done()
        .unwrap();
    assert_eq!(
        store.read_checkpoint("0").await.unwrap().unwrap().0,
        "",
        "an empty checkpoint is not an absent one"
    );
}

async fn one_of_many_racing_writers_wins(store: &dyn Storage) {
    let version = store
        .swap_checkpoint("race", "start".into(), None)
        .await
        .unwrap()
        .done()
        .unwrap();
    let swaps = (0..8).map(|n| store.swap_checkpoint("race", n.to_string().into(), Some(&version)));
    let outcomes = futures::future::join_all(swaps).await;
    let winners: Vec<usize> = (0..8)
        .filter(|&n| matches!(outcomes[n], Ok(Conditional::Done(_))))
        .collect();
    assert_eq!(winners.len(), 1, "{outcomes:?}");
    assert_eq!(
        store.read_checkpoint("race").await.unwrap().unwrap().0,
        winners[0].to_string()
    );
}

async fn a_deleted_checkpoint_is_absent_and_its_version_void(store: &dyn Storage) {
    let create = async |key, content: &'static str| {
        let written = store.swap_checkpoint(key, content.into(), None).await;
        written.unwrap().done().unwrap()
    };
    let (version, _) = (create("gone", "one").await, create("gone2", "kept").await);
    for _ in 0..2 {
        assert_eq!(store.delete_checkpoint("gone").await, Ok(()));
        assert_eq!(store.read_checkpoint("gone").await, Ok(None));
    }
    let stale = || store.swap_checkpoint("gone", "stale".into(), Some(&version));
    assert_eq!(stale().await, Ok(Conditional::Rejected));
    create("gone", "two").await;
    assert_eq!(stale().await, Ok(Conditional::Rejected));
    assert!(store.read_checkpoint("gone2").await.unwrap().is_some());
}

async fn a_name_is_committed_once(store: &dyn Storage) {
    let name = "a b/é#?%41+&<.avro";
    assert_eq!(store.look_up(name).await, Ok(None));
    store
        .commit(name, whole("first"), &labelled("a"))
        .await
        .unwrap()
        .done()
        .unwrap();
    assert_eq!(
        store
            .commit(name, whole("the second"), &labelled("b"))
            .await,
        Ok(Conditional::Rejected)
    );
    let id = BlockId { nonce: 1, index: 0 };
    stage(store, name, id, "the third").await;
    assert_eq!(
        store
            .commit(name, Content::Staged(vec![id]), &labelled("c"))
            .await,
        Ok(Conditional::Rejected)
    );
    assert_eq!(size_and_metadata(store, name).await, (5, labelled("a")));
    assert_eq!(store.look_up("a b/é#?A+&<.avro").await, Ok(None));
}

async fn stage(store: &dyn Storage, name: &str, id: BlockId, content: &'static str) {
    let staged = store.stage(name, id, content.into()).await;
    assert_eq!(staged, Ok(Conditional::Done(())));
}

async fn staged_blocks_are_unseen_and_kept_apart_by_nonce(store: &dyn Storage) {
    let name = "staged/file.avro";
    let ours = [0, 1].map(|index| BlockId { nonce: 1, index });
    stage(store, name, ours[0], "123").await;
    stage(store, name, ours[1], "4567").await;
    stage(store, name, ours[1], "4567").await;
    stage(
        store,
        name,
        BlockId {
            nonce: u128::MAX,
            index: 0,
        },
        "another writer's",
    )
    .await;
    assert_eq!(store.look_up(name).await, Ok(None));
    store
        .commit(name, Content::Staged(ours.into()), &labelled("a"))
        .await
        .unwrap()
        .done()
        .unwrap();
    assert_eq!(size_and_metadata(store, name).await, (7, labelled("a")));
}

async fn a_missing_block_fails_the_commit(store: &dyn Storage) {
    let name = "partial.avro";
    let ids = [0, 1].map(|index| BlockId { nonce: 1, index });
    stage(store, name, ids[0], "123").await;
    assert_eq!(
        store
            .commit(name, Content::Staged(ids.into()), &labelled("a"))
            .await,
        Ok(Conditional::Rejected)
    );
    assert_eq!(store.look_up(name).await, Ok(None));
}

async fn another_writers_blocks_do_not_hold_a_name(store: &dyn Storage) {
    let name = "abandoned.avro";
    stage(store, name, BlockId { nonce: 1, index: 0 }, "123").await;
    store
        .commit(name, whole("first"), &labelled("a"))
        .await
        .unwrap()
        .done()
        .unwrap();
    assert_eq!(size_and_metadata(store, name).await, (5, labelled("a")));
}
