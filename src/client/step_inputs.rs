//! The inputs of a step: the player's own, which may be delayed, and those of the other players.

use super::Client;
use crate::connection::State;
use crate::connection::handshake::Revision;
use crate::error::{Result, in_range};
use crate::input::MAX_LOCAL_PLAYERS;
use crate::input::coder::Report;
use crate::input::forwarded::{Forwarded, Player};
use crate::schema::Schema;
use crate::snapshot::NO_CLIENT;
use crate::time::TickTime;

const MAX_INPUT_DELAY_S: f64 = 1.0;

/// Whose input an entity has for a step, and how sure that is.
#[derive(Clone, Copy)]
pub struct OwnerInput {
    pub owner: u32,
    /// How far the step is past the newest input that is known.
    pub guessed_ticks: u32,
}

impl Client {
    pub fn set_input_delay(&mut self, ticks: u32) -> Result {
        self.input_delay.set(in_range("ticks", ticks.into(), 0, self.manifest.ticks(MAX_INPUT_DELAY_S))?);
        Ok(())
    }

    /// The newest tick to predict, and how much of the next has passed.
    pub(super) fn predicted_clock(&self) -> Option<TickTime> {
        self.input_sender.clock().map(|clock| self.input_delay.behind(clock))
    }

    /// Call it once a frame, with the inputs' clock as it was before the frame's sample.
    pub(super) fn steer_input_delay(&mut self, before: Option<TickTime>) {
        let Some((before, clock)) = before.zip(self.input_sender.clock()) else { return };
        let elapsed_ticks = (clock.tick - before.tick) as f64 + (clock.fraction - before.fraction);
        // The states of a client with authority must reach the server in time for their ticks, as its inputs do.
        self.input_delay.advance(elapsed_ticks, !self.prediction.has_authority());
    }

    /// Takes in what a snapshot's packet says of inputs: how far it is behind the client's own, and those of others.
    pub(super) fn note_inputs(&mut self, now: f64, report: Report, forwarded: Option<Forwarded>) {
        let tick = report.predicted_tick();
        self.input_sender.clock().into_iter().for_each(|clock| self.input_delay.note_snapshot(now, clock.tick - tick));
        forwarded.into_iter().for_each(|forwarded| self.rivals.take(forwarded, tick));
    }

    pub(super) fn own_input<'a>(&'a self, schema: &'a Schema, player: usize, tick: i64) -> &'a [u8] {
        let sender = std::iter::once(&self.input_sender).chain(self.guests.senders()).nth(player);
        // The server, too, has only the neutral input for the ticks before the client's first.
        sender.and_then(|sender| sender.input(tick)).unwrap_or(schema.neutral())
    }

    /// Takes the sample of a player other than the first, for the next frame.
    pub fn set_player_input(&mut self, player: usize, input: &[u8]) -> Result {
        let count = 1 + self.guests.len();
        ensure!(player > 0, InvalidArgument, "local_player is 0, whose input goes to nr_client_advance");
        ensure!(player < count, NotFound, "local_player is {player}, and local_players is {count}");
        self.manifest.input.iter().try_for_each(|schema| schema.check("input", input))?;
        ensure!(
            self.state() == State::Greeting || self.connection.revision() == Revision::Second,
            VersionMismatch,
            "the server speaks revision 1, as release 1.0.0 does, and takes one player's inputs"
        );
        self.guests.set(player - 1, input);
        Ok(())
    }

    /// Writes the fields of the input that one player of a simulated entity's owner has for the running step, if there is one.
    pub fn owner_input(&mut self, id: u32, player: usize, input: &mut [u8]) -> Result<Option<OwnerInput>> {
        let Some(schema) = self.manifest.input.as_deref() else {
            bail!(InvalidState, "the manifest has no input schema, so no player has an input");
        };
        in_range("local_player", player, 0, MAX_LOCAL_PLAYERS - 1)?;
        let (tick, is_trial) = self.prediction.running_step(id, "ask for an owner's input")?;
        // An entity that is simulated and has no replica is one that the client has spawned.
        let owner = self.replicas.get(id).map_or(self.id, |replica| replica.identity.owner);
        let found = match owner {
            NO_CLIENT => None,
            _ if owner == self.id => (player <= self.guests.len()).then(|| (self.own_input(schema, player, tick), 0)),
            _ if self.connection.revision() == Revision::First => {
                bail!(VersionMismatch, "the server speaks revision 1, as release 1.0.0 does, and forwards no inputs")
            }
            _ => self.rivals.input(Player { client: owner, number: player as u8 }, tick, is_trial),
        };
        Ok(found.map(|(found, guessed_ticks)| {
            schema.copy_fields(found, input);
            OwnerInput { owner, guessed_ticks }
        }))
    }
}
