using System;
using System.Collections.Generic;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    /// <summary>Structs of one size, which the library cannot tell apart.</summary>
    internal static class LookalikeTests
    {
        private const uint MyCat = 1, Stray = 2;
        private const string Mistaken = "is a 'Cat', not a 'Dog'";

        private struct Cat
        {
            public float Position;
        }

        private struct Dog
        {
            public int Bones;
        }

        private sealed class Yard : Match<NoInput>
        {
            public Yard()
            {
                Dogs = Manifest.AddType<Dog>();
                Cats = Manifest.AddType<Cat>(new TypeConfig { PredictSpawns = true, KeepHistory = true });
                Miaow = Manifest.AddMessage<Cat>(5);
                Start();
                Client.WatchField(Cats);
                Server.Spawn(Cats, MyCat, new Cat { Position = 3 }, owner: Me);
                Server.Spawn(Cats, Stray, new Cat { Position = 4 });
                Play();
            }

            public EntityType<Dog> Dogs { get; }

            public EntityType<Cat> Cats { get; }

            public MessageType<Cat> Miaow { get; }

            public List<(NetEvent Event, byte[] Bytes)> Heard { get; } = new();

            public void BeginStep()
            {
                Client.Advance(Now + 0.05, default);
                True(Client.TryNextStep(out _, out _));
            }

            protected override void Hear(in NetEvent netEvent, ReadOnlySpan<byte> bytes) => Heard.Add((netEvent, bytes.ToArray()));
        }

        private static void AllRefused(string mention, params Action[] calls) =>
            Array.ForEach(calls, call => Refused(ErrorCode.InvalidArgument, call, mention));

        public static void AServerRefusesAnotherTypesStruct()
        {
            using var yard = new Yard();
            Server<NoInput> server = yard.Server;
            var dog = new Dog { Bones = 9 };
            AllRefused(
                $"entity 2 {Mistaken}",
                () => server.SetState(Stray, dog),
                () => server.CommitState(Stray, ref dog),
                () => server.Teleport(Stray, dog),
                () => server.GetState<Dog>(Stray),
                () => server.Reparent(Stray, default, ref dog),
                () => server.TryGetRewoundState(Yard.Me, Stray, out Dog _),
                () => server.SetStateBatch<Dog>(yard.Dogs, new[] { Stray }, new[] { dog }));
            Equal(4f, server.GetState<Cat>(Stray).Position);
            Refused(ErrorCode.NotFound, () => server.SetState(77, dog), "77");
        }

        public static void SoItDoesForOneThatHasDespawnedSinceItWasSeen()
        {
            using var yard = new Yard();
            yard.Server.Despawn(Stray);
            yard.Play(2);
            AllRefused(Mistaken, () => yard.Server.TryGetRewoundState(Yard.Me, Stray, out Dog _));
            True(yard.Server.TryGetRewoundState(Yard.Me, Stray, out Cat cat) && cat.Position == 4);
            True(yard.Server.TryGetRewindInfo(Yard.Me, Stray, out RewindInfo seen) && seen.HasDespawned && seen.EntityType == yard.Cats.Index);
        }

        public static void AClientRefusesAnotherTypesStruct()
        {
            using var yard = new Yard();
            Client<NoInput> client = yard.Client;
            var dog = new Dog { Bones = 9 };
            yard.BeginStep();
            client.Spawn(yard.Cats, new Cat { Position = 3 }, out uint kitten);
            foreach (uint id in new[] { MyCat, kitten })
            {
                AllRefused(
                    Mistaken,
                    () => client.TryGetPredicted(id, out Dog _),
                    () => client.SetPredicted(id, dog),
                    () => client.CommitPredicted(id, ref dog),
                    () => client.TryReparent(id, default, ref dog));
                True(client.TryGetPredicted(id, out Cat cat) && cat.Position == 3);
            }
            AllRefused(Mistaken, () => client.TryGetConfirmed(Stray, out Dog _), () => client.TryReparent(Stray, default, ref dog));
            True(!client.TryGetPredicted(Stray, out Dog _) && !client.TryGetConfirmed(77, out Dog _));
        }

        public static void AnEventGivesOnlyItsOwnStruct()
        {
            using var yard = new Yard();
            using var other = new Manifest<NoInput>();
            MessageType<Dog> bark = other.AddMessage<Dog>(yard.Miaow.Number);
            yard.Server.SetState(Stray, new Cat { Position = 6 });
            yard.Server.SendMessage(Yard.Me, yard.Miaow, default);
            yard.Play();
            yard.Server.Despawn(Stray);
            yard.Play();

            var (change, states) = yard.Heard.FindLast(each => each.Event.Kind == EventKind.FieldChanged);
            var (despawn, last) = yard.Heard.Find(each => each.Event.Kind == EventKind.Despawned);
            var (message, sent) = yard.Heard.Find(each => each.Event.Kind == EventKind.Message);
            Equal((4f, 6f, 6f), (change.GetBefore<Cat>(states).Position, change.GetAfter<Cat>(states).Position, despawn.GetLastState<Cat>(last).Position));
            True(message.TryGetMessage(yard.Miaow, sent, out _));
            Throws<ArgumentException>(() => change.GetBefore<Dog>(states), "no such Dog");
            Throws<ArgumentException>(() => change.GetAfter<Dog>(states), "no such Dog");
            Throws<ArgumentException>(() => despawn.GetLastState<Dog>(last), "no such Dog");
            Throws<ArgumentException>(() => message.TryGetMessage(bark, sent, out _), "no such Dog");
        }

        public static void AnotherManifestsTypesServeOnlyWhereTheyAgree()
        {
            using var yard = new Yard();
            using var other = new Manifest<NoInput>();
            var (server, client) = (yard.Server, yard.Client);
            EntityType<Dog> same = other.AddType<Dog>(), wrong = other.AddType<Dog>();
            MessageType<Dog> bark = other.AddMessage<Dog>(yard.Miaow.Number);
            var (ids, dogs) = (new[] { MyCat }, new Dog[1]);
            server.Spawn(same, 8, default);
            yard.BeginStep();
            AllRefused(
                "entity type 1 is not a Dog",
                () => server.Spawn(wrong, 9, default),
                () => server.SetStateBatch<Dog>(wrong, ids, dogs),
                () => server.CommitStateBatch<Dog>(wrong, ids, dogs),
                () => server.GetFieldBytes(Yard.Me, wrong),
                () => client.Spawn(wrong, default, out _),
                () => client.GetPredictedAll<Dog>(wrong, ids, dogs),
                () => client.SetPredictedBatch<Dog>(wrong, ids, dogs),
                () => client.CommitPredictedBatch<Dog>(wrong, ids, dogs),
                () => client.TrySample(wrong, MyCat, out _),
                () => client.TrySampleLocal(wrong, MyCat, out _),
                () => client.SampleAll<Dog>(wrong, ids, dogs),
                () => client.GetFieldBytes(wrong),
                () => client.WatchField(wrong),
                () => client.WatchLifecycle(wrong));
            AllRefused(
                "message 5 is not a Dog",
                () => server.SendMessage(Yard.Me, bark, default),
                () => server.SendOnChannel(Yard.Me, 1, bark, default),
                () => server.SendToEntity(MyCat, 1, bark, default),
                () => client.SendMessage(bark, default),
                () => client.SendOnChannel(1, bark, default));
        }

        public static void TellingThemApartMakesNoGarbage()
        {
            using var yard = new Yard();
            yard.Server.Spawn(yard.Dogs, 8, default, owner: Yard.Me);
            yard.Play();
            yard.BeginStep();
            yard.Client.Spawn(yard.Cats, default, out uint kitten);
            long garbage = 0;
            for (int round = 0; round < 3; round++)
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                yard.Server.SetState(Stray, yard.Server.GetState<Cat>(Stray));
                yard.Client.SetPredicted(MyCat, default(Cat));
                yard.Client.SetPredicted(kitten, default(Cat));
                garbage = GC.GetAllocatedBytesForCurrentThread() - before;
            }
            Equal(0, garbage);
        }
    }
}
