//! The inputs of one client's players: a queue for each, and what the game last took from them.

use super::view::View;
use super::world::World;
use crate::connection::handshake::Revision;
use crate::error::Result;
use crate::input::MAX_LOCAL_PLAYERS;
use crate::input::queue::receive::ParsedInputs;
use crate::input::queue::take::Taken;
use crate::input::queue::{InputQueue, MissingInput, QueueConfig};
use crate::input::sight::Sight;
use crate::manifest::Manifest;
use crate::schema::Scope;
use crate::wire::bits::BitReader;

/// A packet's block for each player. They are known to decode.
pub type Blocks<'a> = [Option<ParsedInputs<'a>>; MAX_LOCAL_PLAYERS];

/// An input or a shot, with the server's references in place of the client's.
#[derive(Default)]
struct Copied {
    taken: Option<Taken<'static>>,
    input: Vec<u8>,
}

impl Copied {
    fn set(&mut self, taken: Option<Taken>, world: &World, view: &View) {
        self.taken = taken.map(|taken| {
            taken.input.clone_into(&mut self.input);
            if let Some(schema) = &world.manifest.input {
                schema.translate(&mut self.input, Scope::Owner, |reference| view.for_server(world, reference));
            }
            Taken { input: &[], ..taken }
        });
    }

    fn get(&self) -> Option<Taken<'_>> {
        self.taken.map(|taken| Taken { input: &self.input, ..taken })
    }
}

/// What the input or shot that the game was last given answers.
#[derive(Clone, Copy)]
struct Cause {
    sight: Sight,
    made_for: i64,
}

pub struct Players {
    /// They are all taken from together. The first speaks for all in reports.
    queues: Vec<InputQueue>,
    inputs: Vec<Copied>,
    shot: Copied,
    /// The client says whether its blocks continue those of an earlier packet.
    has_continuations: bool,
    /// The tick that inputs were last taken for.
    taken_at: i64,
    cause: Option<Cause>,
}

fn give<'a>(copied: &'a Copied, cause: &mut Option<Cause>) -> Option<Taken<'a>> {
    copied.get().inspect(|taken| *cause = Some(Cause { sight: taken.sight, made_for: taken.made_for }))
}

impl Players {
    /// `tick` is the last that ran, at `now`.
    pub fn new(
        manifest: &Manifest,
        config: QueueConfig,
        count: usize,
        revision: Revision,
        (now, tick): (f64, i64),
    ) -> Result<Self> {
        let queue = |_| {
            let mut queue = InputQueue::new(manifest.input.clone(), config)?;
            queue.set_expects_leads(revision == Revision::Second);
            queue.start(now, tick).map(|()| queue)
        };
        Ok(Self {
            queues: (0..count).map(queue).collect::<Result<_>>()?,
            inputs: (0..count).map(|_| Copied::default()).collect(),
            shot: Copied::default(),
            has_continuations: revision == Revision::Second && config.missing == MissingInput::Wait,
            taken_at: tick,
            cause: None,
        })
    }

    pub fn queues(&self) -> &[InputQueue] {
        &self.queues
    }

    pub fn first(&self) -> &InputQueue {
        &self.queues[0]
    }

    pub fn first_mut(&mut self) -> &mut InputQueue {
        &mut self.queues[0]
    }

    pub fn set_round_trip(&mut self, round_trip_s: f64) -> Result {
        self.queues.iter_mut().try_for_each(|queue| queue.set_round_trip(round_trip_s))
    }

    pub fn parse<'a>(&mut self, reader: &mut BitReader<'a>) -> Result<Blocks<'a>> {
        let (mut blocks, is_continuation) = (Blocks::default(), self.has_continuations && reader.flag()?);
        for (queue, block) in self.queues.iter_mut().zip(&mut blocks) {
            block.insert(queue.parse(reader)?).is_continuation = is_continuation;
        }
        Ok(blocks)
    }

    pub fn commit(&mut self, now: f64, blocks: Blocks) {
        self.queues
            .iter_mut()
            .zip(blocks.into_iter().flatten())
            .for_each(|(queue, block)| _ = queue.commit(now, block));
    }

    pub fn has_taken(&self, tick: i64) -> bool {
        self.taken_at == tick
    }

    /// Takes every player's next input, and gives the first's.
    pub fn take(&mut self, now: f64, tick: i64, world: &World, view: &View) -> Result<Option<Taken<'_>>> {
        for (queue, copied) in self.queues.iter_mut().zip(&mut self.inputs) {
            copied.set(queue.take(now, tick)?, world, view);
        }
        self.taken_at = tick;
        Ok(give(&self.inputs[0], &mut self.cause))
    }

    fn check_turn(&self, tick: i64, player: usize, what: &str) -> Result {
        ensure!(self.has_taken(tick), InvalidState, "take the client's input for this tick before {what}");
        ensure!(
            player < self.queues.len(),
            NotFound,
            "local_player is {player}, and the client has {}",
            self.queues.len()
        );
        Ok(())
    }

    /// The input of one player that the last `take` took.
    pub fn input(&mut self, tick: i64, player: usize) -> Result<Option<Taken<'_>>> {
        self.check_turn(tick, player, "its players'")?;
        Ok(give(&self.inputs[player], &mut self.cause))
    }

    pub fn take_shot(&mut self, tick: i64, player: usize, world: &World, view: &View) -> Result<Option<Taken<'_>>> {
        self.check_turn(tick, player, "its shots")?;
        self.shot.set(self.queues[player].take_shot(), world, view);
        Ok(give(&self.shot, &mut self.cause))
    }

    /// What the player saw at the input or shot that the game was last given.
    pub fn sight(&self) -> Option<Sight> {
        self.cause.map(|cause| cause.sight)
    }

    /// The client's tick that what the game does now, in the server's `tick`, is an answer to.
    pub fn answered_tick(&self, tick: i64) -> i64 {
        let next = || self.first().report(self.taken_at).predicted_tick() + 1;
        self.cause.filter(|_| self.has_taken(tick)).map_or_else(next, |cause| cause.made_for)
    }

    /// As `InputQueue::judged_tick`, for all the players.
    pub fn judged_tick(&self) -> i64 {
        self.queues.iter().map(InputQueue::judged_tick).fold(i64::MAX, i64::min)
    }
}
