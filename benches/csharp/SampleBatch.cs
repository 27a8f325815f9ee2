using System;
using System.Numerics;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Netreckon.Benchmarks
{
    /// <summary>
    /// Times sampling 10,000 entities against the same call from C. Both sides use one interpolator and the same arrays,
    /// in alternate rounds, and each side's figure is its best round by the thread's CPU clock.
    /// </summary>
    internal static unsafe class SampleBatch
    {
        private const int Count = 10_000, TicksPerSnapshot = 3, FramesPerRound = 48, Rounds = 80, WarmUpRounds = 4;

        private struct Body
        {
            public Vector3 Position;
            public Quaternion Rotation;
            [NetField(RateOf = nameof(Position))] public Vector3 Velocity;
        }

        public static (double C, double CSharp) Microseconds(string baselinePath)
        {
            // The binding must share the copy of the library that the baseline links, or its handle means nothing there.
            IntPtr baseline = NativeLibrary.Load(baselinePath);
            NativeLibrary.SetDllImportResolver(typeof(Library).Assembly, (_, _, _) => baseline);
            var timeC = (delegate* unmanaged<ulong, double, uint*, Body*, nuint, nuint, double>)NativeLibrary.GetExport(baseline, "time_sample_all");

            using var interpolator = new Interpolator<Body>();
            ulong handle = (ulong)Hidden(Hidden(interpolator, "Handle"), "Id");
            var (ids, drawnIds, sent, drawn) = (new uint[Count], new uint[Count], new Body[Count], new Body[Count]);

            double FromC(double now)
            {
                fixed (uint* firstId = drawnIds)
                fixed (Body* first = drawn)
                {
                    return timeC(handle, now, firstId, first, (nuint)sizeof(Body), Count);
                }
            }

            double FromCSharp(double now)
            {
                long start = ThreadNanoseconds();
                return interpolator.SampleAll(now, drawnIds, drawn) == Count ? ThreadNanoseconds() - start : -1;
            }

            double[] best = { double.MaxValue, double.MaxValue };
            for (int round = 0, tick = 0; round < Rounds; round++)
            {
                double sum = 0;
                for (int frame = 0; frame < FramesPerRound; frame++, tick++)
                {
                    if (tick % TicksPerSnapshot == 0)
                    {
                        Fill(tick, ids, sent);
                        interpolator.PushBatch(tick / 60.0, tick, ids, sent);
                    }
                    double elapsed = round % 2 == 0 ? FromC(tick / 60.0) : FromCSharp(tick / 60.0);
                    sum += elapsed >= 0 ? elapsed : throw new InvalidOperationException("Not every entity was drawn.");
                }
                best[round % 2] = round < WarmUpRounds ? double.MaxValue : Math.Min(best[round % 2], sum / FramesPerRound / 1000);
            }
            return (best[0], best[1]);
        }

        private static void Fill(int tick, uint[] ids, Body[] bodies)
        {
            for (uint id = 0; id < Count; id++)
            {
                var (sin, cos) = MathF.SinCos(id + tick / 60f);
                ids[id] = id;
                bodies[id] = new Body
                {
                    Position = new Vector3(5 * cos, 5 * sin, 0),
                    Rotation = new Quaternion(0, 0.6f * sin, 0.8f * sin, cos),
                    Velocity = new Vector3(-5 * sin, 5 * cos, 0),
                };
            }
        }

        private static object Hidden(object owner, string property) =>
            owner.GetType().GetProperty(property, BindingFlags.Instance | BindingFlags.NonPublic)!.GetValue(owner)!;

        private static long ThreadNanoseconds()
        {
            long* time = stackalloc long[2];
            int threadCpuClock = OperatingSystem.IsMacOS() ? 16 : 3;
            return ClockGetTime(threadCpuClock, time) == 0 ? time[0] * 1_000_000_000 + time[1] : throw new NotSupportedException();
        }

        [DllImport("libc", EntryPoint = "clock_gettime")]
        private static extern int ClockGetTime(int clock, long* time);
    }
}
