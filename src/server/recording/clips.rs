//! What the game asks of clips.

use super::kept::{ClipSettings, Kept};
use crate::connection::messages::Envelope;
use crate::error::{Result, in_range};
use crate::manifest::{NO_TEAM, check_client};
use crate::recording::clip::{Request, cut};
use crate::recording::{Chunk, Lens, Reveal, no_room};
use crate::server::Server;
use crate::server::peer::find;

pub const MAX_KEPT_S: f64 = 120.0;

impl Server {
    /// With 0, it keeps nothing.
    pub fn keep_clips(&mut self, seconds: f64) -> Result {
        in_range("kept_s", seconds, 0.0, MAX_KEPT_S)?;
        if seconds == 0.0 {
            self.recordings.forget_clips();
        }
        let before = std::mem::replace(&mut self.recordings.kept_s, seconds);
        if !self.begin_keeping() {
            self.recordings.kept_s = before;
            return Err(no_room("clips"));
        }
        Ok(())
    }

    /// Begins to keep the match from now on, if the game wants that and none of it is being kept. It is false if memory is short.
    pub(in crate::server) fn begin_keeping(&mut self) -> bool {
        if self.recordings.kept_s == 0.0 || self.recordings.kept.is_some() {
            return true;
        }
        self.recordings.kept = Kept::new(&self.world, self.level).map(Box::new);
        self.recordings.kept.is_some()
    }

    pub fn withhold_type(&mut self, entity_type: usize, is_withheld: bool) -> Result {
        self.manifest().entity_type(entity_type)?;
        let withheld = &mut self.recordings.withheld;
        _ = if is_withheld { withheld.insert(entity_type) } else { withheld.remove(&entity_type) };
        Ok(())
    }

    /// A recording of `player`'s view, for the `receiver` if it has one.
    pub fn cut_clip(&mut self, receiver: Option<u32>, player: u32, settings: ClipSettings) -> Result<Vec<u8>> {
        check_client("player", player)?;
        let receiver = receiver.and_then(|client| find(&mut self.peers, client).ok());
        let team = receiver.map(|peer| peer.view.interest.own.team).filter(|&team| team != NO_TEAM);
        let reveal = settings.reveal.map_or(Reveal::ToTeam(team), Reveal::UpTo);
        let Some(kept) = &mut self.recordings.kept else {
            if self.recordings.kept_s > 0.0 {
                return Err(no_room("clips, so none are kept until nr_server_keep_clips or a change of level"));
            }
            bail!(InvalidState, "the server keeps nothing to cut a clip from: call nr_server_keep_clips first");
        };
        let (length_s, ago_s) = (
            in_range("length_s", settings.length_s, 0.1, MAX_KEPT_S)?,
            in_range("ago_s", settings.ago_s, 0.0, MAX_KEPT_S)?,
        );
        kept.tap.follow_sights(&self.world, &mut self.peers);
        let open = Chunk::of_own(|bytes| kept.tap.recorder.write_chunk(bytes)).ok_or_else(|| no_room("a clip"))?;
        let (manifest, chunks) = (&self.world.manifest, kept.chunks.iter().cloned().chain([open]).collect::<Vec<_>>());
        let request = Request {
            lens: Lens { player, shows_unseen: settings.shows_unseen, reveal },
            last_tick: self.ticker.tick - manifest.ticks(ago_s),
            ticks: manifest.ticks(length_s.min(self.recordings.kept_s - ago_s)),
            has_messages: settings.has_messages,
            was_sent: &|note| kept.was_sent(note, player),
            withheld: &self.recordings.withheld,
        };
        cut(&kept.description, &chunks, &request)
    }

    /// The clip is in no recording, or each would hold the ones before it.
    pub fn send_clip(&mut self, client: u32, player: u32, envelope: Envelope, settings: ClipSettings) -> Result {
        let number = envelope.message_type;
        find(&mut self.peers, client)?;
        ensure!(
            !self.manifest().messages.contains_key(&number),
            InvalidArgument,
            "message {number} is declared as a struct, so it cannot carry a clip"
        );
        let clip = self.cut_clip(Some(client), player, settings)?;
        self.post_message(client, envelope, &clip).map(drop)
    }
}
