//! What one entity can be drawn from. Each source shows the same motion, at a moment of its own.

use super::prediction::Prediction;
use crate::playback::{Era, Tracks};
use crate::snapshot::Mode;
use crate::time::TickTime;

#[derive(Clone, Copy, PartialEq)]
pub enum DrawSource {
    Interpolated,
    Reckoned,
    Simulated,
}

impl From<Mode> for DrawSource {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Interpolated => Self::Interpolated,
            Mode::Reckoned => Self::Reckoned,
            Mode::Predicted | Mode::Authoritative => Self::Simulated,
        }
    }
}

/// One frame's moments in server ticks, and the real time since the last.
#[derive(Clone, Copy, Default)]
pub struct Moments {
    pub playback: f64,
    pub present: f64,
    pub elapsed_s: f64,
}

pub struct Sources<'a> {
    pub id: u32,
    pub generation: u32,
    pub interpolated: &'a mut Tracks,
    pub reckoned: &'a mut Tracks,
    /// A recording has these in place of a prediction.
    pub stepped: Option<&'a mut Tracks>,
    pub prediction: &'a Prediction,
    pub clock: TickTime,
    pub moments: Moments,
}

/// What `Sources::retrace` found.
pub struct Retraced {
    /// The count of teleports at the later moment, if the server's samples say it.
    pub teleports: Option<u32>,
    /// False if the earlier moment is too far back, or before a teleport, so that its state is of no use.
    pub has_earlier: bool,
}

impl Sources<'_> {
    /// Writes the entity as a source draws it in this frame, if it does.
    pub fn read(&mut self, source: DrawSource, out: &mut [u8]) -> Option<Era> {
        match source {
            DrawSource::Interpolated => self.interpolated.sample_with_era(self.id, out),
            DrawSource::Reckoned => self.reckoned.sample_with_era(self.id, out),
            DrawSource::Simulated => match &mut self.stepped {
                Some(stepped) => {
                    // The steps are ahead of the world, so they may have come to the id's next life.
                    let life = stepped.drawn(self.id).filter(|life| life.generation == self.generation)?;
                    stepped.sample_with_era(self.id, out).map(|era| Era { teleports: life.teleports, ..era })
                }
                None => self
                    .prediction
                    .draw(self.id, self.clock, out)
                    .map(|teleports| Era { teleports: Some(teleports.into()), is_latest: true }),
            },
        }
    }

    /// A recording's steps of an entity may begin a little after the player's did, and end a round trip before. This
    /// writes a guess in their place, and gives its count of teleports.
    pub fn guess_step(&mut self, out: &mut [u8]) -> Option<u32> {
        let moment = self.stepped.as_ref()?.moment();
        self.interpolated.latest_generation(self.id).filter(|&latest| u32::from(latest) == self.generation)?;
        self.interpolated.sample_at(self.id, moment, out).map(|basis| basis.teleports)
    }

    /// The server's moment that a source stands for in this frame.
    pub fn moment(&self, source: DrawSource) -> f64 {
        match source {
            DrawSource::Interpolated => self.interpolated.drawn_moment(self.id).unwrap_or(self.moments.playback),
            DrawSource::Reckoned => self.reckoned.drawn_moment(self.id).unwrap_or(self.moments.present),
            DrawSource::Simulated => {
                self.stepped.as_ref().map_or_else(|| self.prediction.drawn_moment(self.clock), |tracks| tracks.moment())
            }
        }
    }

    /// Whether the server's samples reach back to a moment. `room` fits a state.
    pub fn has_path_at(&mut self, moment: f64, room: &mut [u8]) -> bool {
        self.interpolated.sample_at(self.id, moment, room).is_some()
    }

    /// Writes the entity at two moments, by the best that is known of its path: the server's samples as far as they
    /// go, and then the prediction, or else a guess. Both come from the same one, so nothing but motion parts them.
    pub fn retrace(&mut self, moments: [f64; 2], [earlier, later]: [&mut [u8]; 2]) -> Option<Retraced> {
        let basis = self.interpolated.sample_at(self.id, moments[1], later)?;
        let predicted = |moment, out: &mut [u8]| self.prediction.draw_past(self.id, moment, out);
        if basis.is_past_newest && predicted(moments[0], earlier) && predicted(moments[1], later) {
            return Some(Retraced { teleports: None, has_earlier: true });
        }
        let earlier = self.interpolated.sample_at(self.id, moments[0], earlier);
        let has_earlier = earlier.is_some_and(|earlier| earlier.teleports == basis.teleports);
        Some(Retraced { teleports: Some(basis.teleports), has_earlier })
    }
}
