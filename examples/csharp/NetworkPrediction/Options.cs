using System;
using Netreckon;

namespace NetworkPrediction
{
    /// <summary>The switches that the original puts on the A, B, X and Y buttons.</summary>
    internal sealed class Options
    {
        public const string Usage =
            "usage: NetworkPrediction [--no-prediction] [--no-smoothing] [--send-interval 1..60] " +
            "[--link typical|poor|perfect] [--seconds 1..3600]";

        public Options(string[] args)
        {
            for (int i = 0; i < args.Length; i++)
            {
                string flag = args[i];
                string Value() => ++i < args.Length ? args[i] : throw new ArgumentException($"{flag} needs a value");
                int Number(int most) => int.TryParse(Value(), out int number) && number >= 1 && number <= most
                    ? number
                    : throw new ArgumentException($"{flag} is '{args[i]}'; it must be from 1 to {most}");
                switch (flag)
                {
                    case "--no-prediction":
                        EnablePrediction = false;
                        break;
                    case "--no-smoothing":
                        EnableSmoothing = false;
                        break;
                    case "--send-interval":
                        FramesBetweenPackets = Number(60);
                        break;
                    case "--seconds":
                        Seconds = Number(3600);
                        break;
                    case "--link":
                        NetworkQuality = Quality(Value());
                        break;
                    default:
                        throw new ArgumentException($"there is no flag {flag}");
                }
            }
        }

        public bool EnablePrediction { get; } = true;

        public bool EnableSmoothing { get; } = true;

        public int FramesBetweenPackets { get; } = 6;

        public LinkConfig NetworkQuality { get; } = Quality("typical");

        public int Seconds { get; } = 10;

        // Round trips of 100 and 200 ms.
        private static LinkConfig Quality(string name) => name switch
        {
            "typical" => new LinkConfig { Seed = 1, DelaySeconds = 0.04, JitterSeconds = 0.02, Loss = 0.1 },
            "poor" => new LinkConfig { Seed = 1, DelaySeconds = 0.08, JitterSeconds = 0.04, Loss = 0.2 },
            "perfect" => new LinkConfig(),
            _ => throw new ArgumentException($"there is no link '{name}'"),
        };
    }
}
