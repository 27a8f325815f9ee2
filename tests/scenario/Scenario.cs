using System;
using System.Globalization;
using System.Numerics;

namespace Netreckon.Tests
{
    /// <summary>The port of scenario.c, which explains it. It must give the hash in expected.txt.</summary>
    internal sealed class Scenario : IDisposable
    {
        private const int Frames = 360, FramesPerTick = 2, TickRate = 30, Drones = 12, Mtu = 1200;
        private const uint Player = 7, ShipId = 100, Level = 3, LevelFrame = 240;
        private const uint Racers = 2;
        private const uint Gunner = 0, Sailors = 2, FirstRocket = 200;
        private const int MostRockets = 16, Fuse = 20;

        private readonly Schema<Input> inputSchema = new();
        private readonly Schema<Ship> shipSchema = new();
        private readonly Schema<Drone> droneSchema = new();
        private readonly PacketWriter writer = new(Mtu);
        private readonly PacketReader reader = new(Mtu);
        private readonly HitShape[] hull = { HitShape.Sphere(3) };
        private readonly HitRay ray = new(new Double3(-50, 0.5), new Double3(1, 0), 500);
        private readonly byte[] datagram = new byte[Mtu];
        private readonly uint[] drawnIds = new uint[Drones];
        private readonly Drone[] drones = new Drone[Drones];
        private ulong hash = 14695981039346656037;
        private uint seed = 1;

        private struct Pair
        {
            public double X, Y;
        }

        private struct Input
        {
            [NetField(Precision = 0.015625, Min = -1, Max = 1)] public Pair Move;
            [NetField(InputRole = InputRole.OneShot)] public bool Fire;
        }

        private struct Ship
        {
            [NetField(Precision = 0.001)] public Pair Position;
            [NetField(Precision = 0.001, RateOf = nameof(Position))] public Pair Velocity;
            [NetField(FieldKind.Angle, Precision = 0.001)] public double Heading;
            public int Shots;
        }

        private struct Drone
        {
            [NetField(Precision = 0.01)] public Vector3 Position;
            [NetField(Precision = 0.002)] public Quaternion Rotation;
        }

        private struct Crate
        {
            public ushort Kind;
            public FixedString<Capacity8<byte>> Label;
        }

        private struct Hold
        {
            public FixedString<Capacity16<byte>> Name;
            public FixedList<Crate, Capacity16<Crate>> Crates;
            [NetField(Precision = 0.01)] public FixedList<Pair, Capacity4<Pair>> Route;
        }

        private struct Sailor
        {
            [NetField(FieldKind.Parent)] public EntityReference Deck;
            public EntityReference Mate;
            [NetField(Precision = 0.001)] public Pair Position;

            public void Walk(Input input)
            {
                Position.X += input.Move.X / 8;
                Position.Y += input.Move.Y / 8;
            }
        }

        private struct Rocket
        {
            [NetField(Precision = 0.001)] public Pair Position;
            public int Fuse;

            public bool BurnsOut()
            {
                Position.X += 0.5;
                return --Fuse <= 0;
            }
        }

        private struct Hail
        {
            public EntityReference Rocket;
            public int Tick;
        }

        /// <summary>The manifest's types, and what the server's game keeps.</summary>
        private sealed class Crossing
        {
            public readonly EntityType<Ship> ShipType;
            public readonly EntityType<Sailor> SailorType;
            public readonly EntityType<Rocket> RocketType;
            public readonly MessageType<Hail> HailType;
            public Ship Ferry;
            public uint Oldest = FirstRocket, Next = FirstRocket;

            public Crossing(Manifest<Input> manifest)
            {
                ShipType = manifest.AddType<Ship>(new TypeConfig { RotationField = nameof(Ship.Heading) });
                SailorType = manifest.AddType<Sailor>();
                RocketType = manifest.AddType<Rocket>(new TypeConfig { PredictSpawns = true });
                HailType = manifest.AddMessage<Hail>(5);
            }
        }

        public string Run()
        {
            Reckon();
            Predict();
            PlayBack();
            Haul();
            Race();
            Cross();
            Replicate();
            return hash.ToString("x16", CultureInfo.InvariantCulture);
        }

        public void Dispose() => Array.ForEach(new NativeObject[] { inputSchema, shipSchema, droneSchema, writer,
                                                                    reader },
                                               each => each.Dispose());

        private void HashByte(byte value) => hash = (hash ^ value) * 1099511628211;

        private void Hash(params double[] numbers) =>
            Array.ForEach(numbers, number => Array.ForEach(BitConverter.GetBytes(number), HashByte));

        private void Hash(Ship ship) => Hash(ship.Position.X, ship.Position.Y, ship.Velocity.X, ship.Velocity.Y,
                                             ship.Heading, ship.Shots);

        private void HashDrones(int count)
        {
            for (int n = 0; n < count; n++)
            {
                var (p, q) = (drones[n].Position, drones[n].Rotation);
                Hash(drawnIds[n], p.X, p.Y, p.Z, q.X, q.Y, q.Z, q.W);
            }
        }

        private double RandomAxis()
        {
            seed = seed * 1664525 + 1013904223;
            return (seed >> 16) / 32768.0 - 1;
        }

        private void Steer(ref Input input, int frame)
        {
            if (frame % 20 == 0)
            {
                input.Move = new Pair { X = RandomAxis(), Y = RandomAxis() };
            }
            input.Fire = frame % 25 == 0;
        }

        private static void Fly(ref Ship ship, in Input input, in StepInfo info)
        {
            ship.Velocity.X = ship.Velocity.X * 0.9 + input.Move.X;
            ship.Velocity.Y = ship.Velocity.Y * 0.9 + input.Move.Y;
            ship.Position.X += ship.Velocity.X / TickRate;
            ship.Position.Y += ship.Velocity.Y / TickRate;
            ship.Heading += input.Move.X / 8;
            ship.Shots += input.Fire ? 1 : 0;
        }

        private static void FlyOnServer(ref Ship ship, in Input input, long tick)
        {
            Fly(ref ship, input, default);
            if (tick % 40 == 0)
            {
                ship.Velocity.Y += 3;
            }
        }

        private static Drone DroneAt(uint id, long tick)
        {
            double t = (double)tick / 60 - id / 4.0, c = (1 - t * t) / (1 + t * t), s = 2 * t / (1 + t * t);
            return new Drone
            {
                Position = new Vector3((float)(id * 8.0 + c), (float)(s * 4), (float)t),
                Rotation = new Quaternion(0, (float)(s * 0.6), (float)(s * 0.8), (float)c),
            };
        }

        private static Link BadLink(ulong linkSeed) => new(new LinkConfig
        {
            Seed = linkSeed,
            DelaySeconds = 0.04,
            JitterSeconds = 0.02,
            Loss = 0.1,
            Duplicate = 0.05,
            Reorder = 0.05
        });

        private void SendDatagram(Link link, double now, int length)
        {
            Array.ForEach(datagram.AsSpan(0, length).ToArray(), HashByte);
            link.Send(now, datagram.AsSpan(0, length));
        }

        private void SendPacket(Link link, double now)
        {
            SendDatagram(link, now, writer.CopyTo(datagram));
            writer.Clear();
        }

        private bool ReceivePacket(Link link, double now)
        {
            bool found = link.TryReceive(now, datagram, out int length);
            reader.Load(datagram.AsSpan(0, length));
            return found;
        }

        private void Reckon()
        {
            var config = new EntityConfig { TickRate = TickRate };
            using Link link = BadLink(1);
            using Entity<Ship, Input> mine = new(Fly, config), theirs = new(Fly, config);
            using var clock = new Clock();
            Input input = default;
            clock.SetRoundTrip(0.1);
            for (int frame = 0; frame < Frames; frame++)
            {
                double now = frame / 60.0;
                Steer(ref input, frame);
                mine.UpdateLocal(now, input);
                if (frame % 6 == 0)
                {
                    writer.Write(now);
                    inputSchema.Write(writer, input);
                    mine.WritePacket(writer);
                    SendPacket(link, now);
                }
                while (ReceivePacket(link, now))
                {
                    double sent = reader.ReadDouble();
                    Input heard = inputSchema.Read(reader);
                    theirs.ReadPacket(now, reader, sent, clock.AddPacket(now, sent), heard);
                }
                theirs.UpdateRemote(now);
                Hash(theirs.Display);
            }
        }

        private void Predict()
        {
            using Link up = BadLink(2), down = BadLink(3);
            using var sender = new InputSender<Input>(new InputSenderConfig { TickRate = TickRate });
            using var queue = new InputQueue<Input>(new InputQueueConfig { TickRate = TickRate });
            using var predictor = new Predictor<Ship, Input>(Fly, new PredictorConfig { TickRate = TickRate });
            Input input = default;
            Ship truth = default;
            sender.Start(0, 0, 0.1);
            queue.Start(0, 0);
            for (int frame = 1; frame < Frames; frame++)
            {
                double now = frame / 60.0;
                long tick = frame / FramesPerTick;
                while (ReceivePacket(up, now))
                {
                    queue.Read(now, reader);
                }
                if (frame % FramesPerTick == 0 && queue.TryTake(now, tick, out Input used, out _))
                {
                    FlyOnServer(ref truth, used, tick);
                    queue.WriteReport(writer);
                    shipSchema.Write(writer, truth, FieldScope.Owner);
                    SendPacket(down, now);
                }
                while (ReceivePacket(down, now))
                {
                    if (sender.ReadReport(reader, out InputReport report) == Outcome.Ok)
                    {
                        predictor.Reconcile(report.InputTick, shipSchema.Read(reader, FieldScope.Owner));
                    }
                }
                Steer(ref input, frame);
                InputTicks due = sender.Sample(now, input, viewMoment: 0);
                for (long made = due.FirstTick; made < due.FirstTick + due.Count; made++)
                {
                    predictor.Predict(made, sender.GetInput(made));
                }
                sender.Write(writer);
                SendPacket(up, now);
                Hash(predictor.Sample(now, due.Moment - (long)due.Moment));
            }
        }

        private void PlayBack()
        {
            using Link link = BadLink(4);
            using var interpolator = new Interpolator<Drone>(new InterpolatorConfig { TickRate = TickRate });
            using var history = new History<Drone>(new HistoryConfig { TickRate = TickRate });
            history.SetDefaultShapes(hull);
            var ids = new uint[Drones];
            for (int frame = 0; frame < Frames; frame++)
            {
                double now = frame / 60.0;
                long tick = frame / FramesPerTick;
                if (frame % 4 == 0)
                {
                    writer.Write(tick);
                    for (uint id = 0; id < Drones; id++)
                    {
                        (ids[id], drones[id]) = (id, DroneAt(id, tick));
                        droneSchema.Write(writer, drones[id]);
                    }
                    history.Record(tick, ids, drones);
                    SendPacket(link, now);
                }
                while (ReceivePacket(link, now))
                {
                    tick = reader.ReadInt64();
                    Array.ForEach(ids, id => drones[id] = droneSchema.Read(reader));
                    interpolator.PushBatch(now, tick, ids, drones);
                }
                if (interpolator.Advance(now, out _) is double moment)
                {
                    HashDrones(interpolator.SampleAll(now, drawnIds, drones));
                    if (history.Raycast(moment, ray, out Hit hit))
                    {
                        Hash(hit.Entity, hit.Distance);
                    }
                }
            }
        }

        private static Hold HoldAt(long tick)
        {
            var hold = new Hold { Name = tick / 50 % 2 == 1 ? "Zoë" : "Al" };
            for (int i = 0; i < (16 + tick / 50) % 17; i++)
            {
                hold.Crates.Add(new Crate { Kind = (ushort)((tick / 40 + i) * 37), Label = i % 8 == 0 ? "ore" : "tungsten" });
            }
            for (int i = 0; i < tick / 20 % 5; i++)
            {
                hold.Route.Add(new Pair { X = tick / 8.0, Y = i });
            }
            return hold;
        }

        private void Hash(Hold hold)
        {
            Array.ForEach(hold.Name.Utf8.ToArray(), HashByte);
            foreach (Crate crate in hold.Crates)
            {
                Hash(crate.Kind, crate.Label.Utf8.Length);
            }
            foreach (Pair point in hold.Route)
            {
                Hash(point.X, point.Y);
            }
        }

        private void Haul()
        {
            using Link up = BadLink(21), down = BadLink(22);
            using var manifest = new Manifest<NoInput>(new ManifestConfig { Mtu = 256 });
            EntityType<Hold> type = manifest.AddType<Hold>();
            using var server = new Server<NoInput>(manifest);
            using var client = new Client<NoInput>(manifest);
            server.Spawn(type, 1, HoldAt(0));
            for (int frame = 0; frame < Frames; frame++)
            {
                double now = frame / 60.0;
                while (up.TryReceive(now, datagram, out int length))
                {
                    server.Receive(now, Player, datagram.AsSpan(0, length));
                }
                while (server.TryNextTick(now, out long tick))
                {
                    server.SetState(1, HoldAt(tick));
                }
                while (server.TryWritePacket(now, Player, datagram, out int length))
                {
                    SendDatagram(down, now, length);
                }
                while (down.TryReceive(now, datagram, out int length))
                {
                    client.Receive(now, datagram.AsSpan(0, length));
                }
                client.Advance(now, default);
                while (client.TryWritePacket(now, datagram, out int length))
                {
                    SendDatagram(up, now, length);
                }
                if (client.TrySample(type, 1, out Hold hold))
                {
                    Hash(hold);
                }
            }
        }

        private void RaceFrame(Client<Input> client, EntityType<Ship> shipType, uint id, double now, Input input)
        {
            client.Advance(now, input);
            while (client.TryNextStep(out _, out _))
            {
                for (uint owner = 0; owner < Racers; owner++)
                {
                    if (client.TryGetPredicted(owner, out Ship ship) && client.TryGetOwnerInput(owner, out Input used, out OwnerInputInfo info))
                    {
                        Hash(info.GuessedTicks);
                        Fly(ref ship, used, default);
                        client.SetPredicted(owner, ship);
                    }
                }
            }
            if (client.TrySample(shipType, 1 - id, out Ship drawn))
            {
                Hash(drawn);
            }
        }

        private void Race()
        {
            using var manifest = new Manifest<Input>(new ManifestConfig { TickRate = TickRate });
            EntityType<Ship> shipType = manifest.AddType<Ship>(config: new TypeConfig { OtherMode = ReplicaMode.Predicted, ForwardInputs = true });
            using var server = new Server<Input>(manifest);
            Client<Input>[] clients = { new(manifest), new(manifest) };
            Link[] ups = { BadLink(20), BadLink(21) }, downs = { BadLink(30), BadLink(31) };
            var inputs = new Input[Racers];
            var ships = new Ship[Racers];
            var ids = new uint[Racers];
            for (uint id = 0; id < Racers; id++)
            {
                clients[id].SetInputDelay(1 + id);
                server.Spawn(shipType, id, ships[id], owner: id);
            }
            for (int frame = 0; frame < Frames; frame++)
            {
                double now = frame / 60.0;
                while (server.TryNextTick(now, out _))
                {
                    foreach (uint id in ids.AsSpan(0, server.GetClients(ids)))
                    {
                        if (server.TryTakeInput(id, out Input used, out _))
                        {
                            Fly(ref ships[id], used, default);
                            server.SetState(id, ships[id]);
                        }
                    }
                }
                for (uint id = 0; id < Racers; id++)
                {
                    while (server.TryWritePacket(now, id, datagram, out int length))
                    {
                        SendDatagram(downs[id], now, length);
                    }
                    while (downs[id].TryReceive(now, datagram, out int length))
                    {
                        clients[id].Receive(now, datagram.AsSpan(0, length));
                    }
                    Steer(ref inputs[id], frame);
                    RaceFrame(clients[id], shipType, id, now, inputs[id]);
                    while (clients[id].TryWritePacket(now, datagram, out int length))
                    {
                        SendDatagram(ups[id], now, length);
                    }
                    while (ups[id].TryReceive(now, datagram, out int length))
                    {
                        server.Receive(now, id, datagram.AsSpan(0, length));
                    }
                }
            }
            Array.ForEach(new NativeObject[] { clients[0], clients[1], ups[0], ups[1], downs[0], downs[1] }, each => each.Dispose());
        }

        private static void ServeSailor(Server<Input> server, uint id, long tick, Crossing game)
        {
            server.TryGetPlayerInput(Player, id, out Input input, out _);
            Sailor sailor = server.GetState<Sailor>(id);
            sailor.Walk(input);
            if (input.Fire && id == Gunner)
            {
                server.Spawn(game.RocketType, game.Next, new Rocket { Position = sailor.Position, Fuse = Fuse }, owner: Player);
                server.SendMessage(Player, game.HailType, new Hail { Rocket = server.GetReference(game.Next++), Tick = (int)tick });
            }
            else if (input.Fire)
            {
                server.Reparent(id, sailor.Deck.IsNone ? server.GetReference(ShipId) : EntityReference.None, ref sailor);
            }
            server.CommitState(id, ref sailor);
        }

        private static void ServeCrossing(Server<Input> server, long tick, Crossing game)
        {
            Fly(ref game.Ferry, new Input { Move = new Pair { X = 0.25, Y = 0.5 } }, default);
            server.SetState(ShipId, game.Ferry);
            for (uint id = game.Oldest; id < game.Next; id++)
            {
                Rocket rocket = server.GetState<Rocket>(id);
                bool isSpent = rocket.BurnsOut();
                server.CommitState(id, ref rocket);
                if (isSpent)
                {
                    server.Despawn(game.Oldest++);
                }
            }
            if (server.GetClients(stackalloc uint[1]) == 0 || !server.TryTakeInput(Player, out _, out _))
            {
                return;
            }
            for (uint id = 0; id < Sailors; id++)
            {
                ServeSailor(server, id, tick, game);
            }
        }

        private static void PredictCrossing(Client<Input> client, Crossing game)
        {
            Span<uint> ids = stackalloc uint[MostRockets];
            Span<Rocket> rockets = stackalloc Rocket[MostRockets];
            int count = client.GetPredictedAll(game.RocketType, ids, rockets);
            for (int n = 0; n < count; n++)
            {
                bool isSpent = rockets[n].BurnsOut();
                client.CommitPredicted(ids[n], ref rockets[n]);
                if (isSpent)
                {
                    client.Despawn(ids[n]);
                }
            }
            for (uint id = 0; id < Sailors; id++)
            {
                if (!client.TryGetPredicted(id, out Sailor sailor) || !client.TryGetPlayerInput(id, id, out Input input, out _))
                {
                    continue;
                }
                sailor.Walk(input);
                if (input.Fire && id == Gunner)
                {
                    client.Spawn(game.RocketType, new Rocket { Position = sailor.Position, Fuse = Fuse }, out _);
                }
                else if (input.Fire)
                {
                    client.TryReparent(id, sailor.Deck.IsNone ? client.GetReference(ShipId) : EntityReference.None, ref sailor);
                }
                client.CommitPredicted(id, ref sailor);
            }
        }

        private void HashReference(Client<Input> client, EntityReference reference)
        {
            if (client.TryResolve(reference, out uint id))
            {
                Hash(id);
            }
        }

        private void WatchCrossing(Client<Input> client, Crossing game)
        {
            while (client.TryNextEvent(out NetEvent happened, out ReadOnlySpan<byte> bytes))
            {
                if (happened.TryGetMessage(game.HailType, bytes, out Hail hail))
                {
                    Hash(hail.Tick);
                    HashReference(client, hail.Rocket);
                }
                else if (happened.Kind == EventKind.SpawnConfirmed)
                {
                    Hash(happened.ProvisionalId, happened.Entity);
                }
                else if (happened.Kind == EventKind.Despawned)
                {
                    Hash((int)happened.Departure, happened.Repeated ? 1 : 0);
                }
            }
            for (uint id = 0; id < Sailors; id++)
            {
                if (client.TrySample(game.SailorType, id, out Sailor drawn) && client.TrySampleLocal(game.SailorType, id, out Sailor local))
                {
                    Hash(drawn.Position.X, drawn.Position.Y, local.Position.X, local.Position.Y);
                    HashReference(client, drawn.Deck);
                    HashReference(client, drawn.Mate);
                }
            }
            Span<uint> ids = stackalloc uint[MostRockets];
            Span<Rocket> rockets = stackalloc Rocket[MostRockets];
            int count = client.SampleAll(game.RocketType, ids, rockets);
            for (int n = 0; n < count; n++)
            {
                Hash(ids[n], rockets[n].Position.X, rockets[n].Position.Y);
            }
        }

        private void Cross()
        {
            using Link up = BadLink(40), down = BadLink(41);
            using var manifest = new Manifest<Input>(new ManifestConfig { TickRate = TickRate });
            var game = new Crossing(manifest);
            using var server = new Server<Input>(manifest);
            using var client = new Client<Input>(manifest, new ClientConfig { LocalPlayers = Sailors });
            Input first = default, second = default;
            server.Spawn(game.ShipType, ShipId, game.Ferry);
            server.Spawn(game.SailorType, Gunner, default, owner: Player);
            server.Spawn(game.SailorType, 1, new Sailor { Deck = EntityReference.None, Mate = server.GetReference(Gunner) }, owner: Player);
            for (int frame = 0; frame < Frames; frame++)
            {
                double now = frame / 60.0;
                while (up.TryReceive(now, datagram, out int length))
                {
                    server.Receive(now, Player, datagram.AsSpan(0, length));
                }
                while (server.TryNextTick(now, out long tick))
                {
                    ServeCrossing(server, tick, game);
                }
                while (server.TryWritePacket(now, Player, datagram, out int length))
                {
                    SendDatagram(down, now, length);
                }

                while (down.TryReceive(now, datagram, out int length))
                {
                    client.Receive(now, datagram.AsSpan(0, length));
                }
                Steer(ref first, frame);
                Steer(ref second, frame);
                client.SetPlayerInput(1, second);
                client.Advance(now, first);
                while (client.TryNextStep(out _, out _))
                {
                    PredictCrossing(client, game);
                }
                while (client.TryWritePacket(now, datagram, out int length))
                {
                    SendDatagram(up, now, length);
                }
                WatchCrossing(client, game);
            }
        }

        private void ServeTick(Server<Input> server, long tick, ref Ship ship)
        {
            for (uint id = 0; id < Drones; id++)
            {
                server.SetState(id, DroneAt(id, tick));
            }
            if (tick == 100)
            {
                server.SetView(Player, default, 20);
                server.SetNumberedView(Player, 1, new Double3(60, 0, 0), 10);
                server.SetClientTeam(Player, 1);
                server.SetEntityTeam(Drones - 1, 1);
            }
            if (server.GetClients(stackalloc uint[1]) == 0 || !server.TryTakeInput(Player, out Input input, out _))
            {
                return;
            }
            FlyOnServer(ref ship, input, tick);
            server.SetState(ShipId, ship);
            if (input.Fire && server.Raycast(Player, ray, out Hit hit))
            {
                Hash(hit.Entity, hit.Distance);
                server.SendMessage(Player, hit.Entity, new[] { (byte)'h', (byte)'i', (byte)'t' });
            }
        }

        private static double TimeScaleAt(int frame) => frame is < 100 or >= 190 ? 1 : frame < 130 ? 0.25 : frame < 160 ? 0 : 2;

        private void Replicate()
        {
            using Link up = BadLink(5), down = BadLink(6);
            using var manifest = new Manifest<Input>(new ManifestConfig { TickRate = TickRate, SendRate = 15 });
            EntityType<Ship> shipType = manifest.AddType<Ship>();
            EntityType<Drone> droneType = manifest.AddType<Drone>(config: new TypeConfig { TeamVisibility = Visibility.Always }, shapes: hull);
            using var server = new Server<Input>(manifest);
            using var client = new Client<Input>(manifest, new ClientConfig { LoadsLevels = true });
            Input input = default;
            Ship truth = default;
            client.WatchField(shipType, nameof(Ship.Shots));
            void Populate()
            {
                server.Spawn(shipType, ShipId, truth, owner: Player);
                for (uint id = 0; id < Drones; id++)
                {
                    server.Spawn(droneType, id, DroneAt(id, 0));
                }
            }
            Populate();
            for (int frame = 0; frame < Frames; frame++)
            {
                double now = frame / 60.0;
                server.SetTimeScale(TimeScaleAt(frame));
                if (frame == LevelFrame)
                {
                    server.BeginLevel(Level);
                    Populate();
                }
                while (up.TryReceive(now, datagram, out int length))
                {
                    server.Receive(now, Player, datagram.AsSpan(0, length));
                }
                while (server.TryNextTick(now, out long tick))
                {
                    ServeTick(server, tick, ref truth);
                }
                while (server.TryWritePacket(now, Player, datagram, out int length))
                {
                    SendDatagram(down, now, length);
                }

                while (down.TryReceive(now, datagram, out int length))
                {
                    client.Receive(now, datagram.AsSpan(0, length));
                }
                Steer(ref input, frame);
                client.Advance(now, input);
                while (client.TryNextStep(out Input used, out ClientStep step))
                {
                    Hash(step.OldestTick);
                    if (client.TryGetPredicted(ShipId, out Ship predicted))
                    {
                        Fly(ref predicted, used, default);
                        client.SetPredicted(ShipId, predicted);
                    }
                }
                while (client.TryWritePacket(now, datagram, out int length))
                {
                    SendDatagram(up, now, length);
                }
                while (client.TryNextEvent(out NetEvent happened, out _))
                {
                    Hash((int)happened.Kind, happened.Tick);
                    if (happened.Kind == EventKind.Level)
                    {
                        client.MarkReady();
                    }
                }
                if (client.TrySample(shipType, ShipId, out Ship ship))
                {
                    Hash(ship);
                }
                HashDrones(client.SampleAll(droneType, drawnIds, drones));
            }
        }
    }
}
