import random
import tracemalloc
import unittest

import netreckon as nr
from pair import ME, Pair, of_kind

LEVEL = random.Random(1).randbytes(300_000)
ROOMY = {"max_message_bytes": len(LEVEL), "bytes_per_second": 400_000, "fixed_budget": True}


def messages(events):
    return [(event.channel, event.message_type, event.data) for event in of_kind(nr.Message, events)]


class Messages(unittest.TestCase):
    def setUp(self):
        self.pair = Pair(ROOMY, ROOMY).play()
        self.server, self.client = self.pair.server, self.pair.client

    def test_a_large_message_arrives_whole_and_holds_up_only_its_own_channel(self):
        for channel, message_type, data in (1, 10, LEVEL), (1, 11, b"after"), (2, 12, b"beside"):
            self.server.send_message(ME, message_type, data, channel=channel)
            self.client.send_message(message_type, data, channel=channel)
        self.pair.play(240)
        for events in self.pair.server_events, self.pair.client_events:
            self.assertEqual(messages(events), [(2, 12, b"beside"), (1, 10, LEVEL), (1, 11, b"after")])

    def test_everyone_is_reached_on_any_channel(self):
        self.server.broadcast(1, b"all", channel=nr.CHANNEL_COUNT - 1)
        self.assertEqual(messages(self.pair.play().client_events), [(3, 1, b"all")])
        self.assertRaisesRegex(ValueError, "channel", self.server.broadcast, 1, channel=nr.CHANNEL_COUNT)

    def test_a_download_shows_its_progress_until_it_is_cancelled(self):
        self.server.send_message(ME, 10, LEVEL, channel=1)
        self.pair.play(10)
        self.check_under_way(self.server.outgoing_transfer(ME, channel=1), self.client.incoming_transfer(channel=1))
        self.assertIsNone(self.server.incoming_transfer(ME, channel=1) or self.client.outgoing_transfer(channel=1))
        self.assertIs(self.server.cancel_transfer(ME, 10, channel=1), nr.Outcome.OK)
        self.check_cancelled(self.pair.play().client_events, sender=None)
        self.assertIs(self.server.cancel_transfer(ME, 10, channel=1), nr.Outcome.LATE)

    def test_so_does_an_upload(self):
        self.client.send_message(10, LEVEL, channel=1)
        self.pair.play(10)
        self.check_under_way(self.client.outgoing_transfer(channel=1), self.server.incoming_transfer(ME, channel=1))
        self.assertIs(self.client.cancel_transfer(10, channel=1), nr.Outcome.OK)
        self.check_cancelled(self.pair.play().server_events, sender=ME)
        self.assertIs(self.client.cancel_transfer(10, channel=1), nr.Outcome.LATE)

    def check_under_way(self, sent, received):
        self.assertEqual([(each.message_type, each.length) for each in (sent, received)], [(10, len(LEVEL))] * 2)
        self.assertTrue(0 < sent.delivered_bytes <= received.delivered_bytes < len(LEVEL), (sent, received))

    def check_cancelled(self, events, sender):
        (cancelled,) = of_kind(nr.MessageCancelled, events)
        self.assertEqual((cancelled.channel, cancelled.message_type, cancelled.client), (1, 10, sender))
        self.assertEqual(messages(events), [])

    def test_a_message_beyond_the_peers_limit_is_refused(self):
        self.assertEqual(self.server.connection_stats(ME).peer_max_message_bytes, len(LEVEL))
        self.assertRaises(nr.LimitError, self.server.send_message, ME, 1, LEVEL + b"!")
        self.assertRaises(nr.LimitError, self.client.send_message, 1, LEVEL, nr.Delivery.UNRELIABLE)

    def test_the_room_for_a_large_message_is_not_kept(self):
        self.server.send_message(ME, 10, LEVEL)
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        self.assertEqual(messages(self.pair.play(240).client_events), [(0, 10, LEVEL)])
        self.pair.client_events.clear()
        held, _peak = tracemalloc.get_traced_memory()
        self.assertLess(held, len(LEVEL))

    def test_events_equal_those_that_release_1_0_0_could_build(self):
        self.server.send_message(ME, 2, b"down")
        self.pair.play()
        self.client.disconnect()
        (message,) = of_kind(nr.Message, self.pair.client_events)
        (left,) = of_kind(nr.Disconnected, self.pair.play().server_events)
        self.assertEqual(message, nr.Message(2, b"down", None, message.tick))
        self.assertEqual(left, nr.Disconnected(ME, nr.Reason.CLOSED, left.tick))
