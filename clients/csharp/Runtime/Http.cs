#nullable enable
using System;
using System.Diagnostics;
using System.Net.Http;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Throng
{
    /// <summary>A request that joining needs. Do not follow redirects.</summary>
    public readonly struct HttpQuestion
    {
        public readonly string Url;

        /// <summary>JSON to POST, or null to GET.</summary>
        public readonly string? Body;

        public readonly double TimeoutSeconds;

        public HttpQuestion(string url, string? body, double timeoutSeconds)
        {
            Url = url;
            Body = body;
            TimeoutSeconds = timeoutSeconds;
        }
    }

    /// <summary>A task that fails or is cancelled counts as no answer.</summary>
    public readonly struct HttpAnswer
    {
        public readonly int Status;
        public readonly byte[]? Body;

        /// <summary>How long it took, which pings need.</summary>
        public readonly double Seconds;

        public HttpAnswer(int status, byte[]? body, double seconds)
        {
            Status = status;
            Body = body;
            Seconds = seconds;
        }
    }

    internal static class Http
    {
        private static readonly Lazy<HttpClient> Shared = new Lazy<HttpClient>(
            () => new HttpClient(new HttpClientHandler { AllowAutoRedirect = false }) { MaxResponseContentBufferSize = 1 << 20 });

        // On another thread from the start, since finding a proxy or a host can wait.
        public static Task<HttpAnswer> Ask(HttpQuestion question) => Task.Run(async () =>
        {
            using var patience = new CancellationTokenSource(TimeSpan.FromSeconds(question.TimeoutSeconds));
            using var request = new HttpRequestMessage(question.Body == null ? HttpMethod.Get : HttpMethod.Post, question.Url);
            request.Headers.ExpectContinue = false;
            if (question.Body != null)
                request.Content = new StringContent(question.Body, Encoding.UTF8, "application/json");
            var watch = Stopwatch.StartNew();
            using HttpResponseMessage response = await Shared.Value.SendAsync(request, patience.Token).ConfigureAwait(false);
            byte[] body = await response.Content.ReadAsByteArrayAsync().ConfigureAwait(false);
            return new HttpAnswer((int)response.StatusCode, body, watch.Elapsed.TotalSeconds);
        });
    }
}
