"""The languages of Asia and Africa."""

from gistnlp.language.others.entry import Entry

ENTRIES = {
    "ar": Entry(
        "Arabic",
        "arabic",
        negations="لا لم لن ليس ليست غير بدون دون ولا ولم",
        stop_words="""
        في من إلى على عن مع حتى منذ بين بعد قبل عند خلال حول ضد و أو ثم لكن بل أن إن أنه أنها لأن إذا لو كما حيث عندما
        قد لقد هو هي هم هما أنا نحن أنت هذا هذه ذلك تلك هؤلاء الذي التي الذين ما ماذا متى أين كيف لماذا كم هل أي ماهو
        ماهي بماذا كان كانت كانوا يكون تكون تم يتم كل بعض أيضا فقط هناك له لها لهم به بها فيه فيها منه منها عليه عليها
        وفي ومن وهو وهي وقد وكان وكانت والتي مثل أكثر
        """,
        titles="د",
    ),
    "fa": Entry(
        "Persian",
        "persian",
        negations="نه نیست نیستند نبود نمی بدون هرگز هیچ",
        stop_words="""
        و یا اما که اگر چون تا در به از با بر برای را بین پس است هست هستند بود بودند شد شده شود می کرد کرده کند کنند
        دارد دارند من تو او ما شما آنها خود این آن یک ها های ای چه چی کی کجا چرا چگونه کدام چند آیا هم نیز فقط بسیار
        هر همه دیگر
        """,
    ),
    "he": Entry(
        "Hebrew",
        None,
        negations="לא אין בלי ללא אינו אינה מעולם",
        stop_words="""
        של את על עם אל מן בין עד אחרי לפני או אבל כי אם אשר כאשר כמו גם רק כל הוא היא הם הן אני אתה אנחנו זה זו זאת
        אלה היה הייתה היו יש מה מי איפה מתי למה איך כמה איזה האם יותר מאוד לו לה בו בה כדי
        """,
    ),
    "hi": Entry(
        "Hindi",
        "hindi",
        negations="नहीं न ना मत बिना",
        stop_words="""
        का की के को में से पर ने तक लिए द्वारा साथ बाद पहले बीच और या लेकिन कि अगर तो क्योंकि जब तथा एवं है हैं था थी
        थे हो होता होती होते हुआ हुई हुए होने किया किए करने करता करते करती कर गया गई गए जाता जाती जाते जा रहा रही रहे
        सकता सकते दिया मैं हम आप वह वे यह ये इस उस इन उन इसके उसके उनके इसे उन्हें उन्होंने अपने अपनी अपना जो जिस जिसे
        जिसमें एक क्या कौन किस किसने किसे किसके कब कहाँ कहां क्यों कैसे कितने कितनी कितना सा सी भी ही बहुत कुछ सभी कोई
        किसी अधिक अन्य रूप वाले
        """,
        titles="डॉ श्री प्रो",
    ),
    "id": Entry(
        "Indonesian",
        "indonesian",
        negations="tidak tak bukan belum jangan tanpa",
        stop_words="""
        yang dan atau tetapi namun bahwa jika karena ketika sebagai seperti di ke dari pada dalam dengan untuk oleh
        kepada bagi tentang antara setelah sebelum hingga sampai sejak adalah ialah merupakan ada akan telah sudah
        sedang dapat bisa harus menjadi saya aku anda kamu ia dia kami kita mereka ini itu tersebut sebuah seorang
        suatu para apa apakah siapa mana kapan mengapa bagaimana berapa juga hanya sangat lebih paling masih semua
        setiap lain banyak saat secara yaitu
        """,
        titles="dr prof ir bpk jl",
        short_forms="dll dsb",
    ),
    "ja": Entry(
        "Japanese",
        None,
        negations="ない なかった ません ず",
        stop_words="何 誰",
    ),
    "ko": Entry(
        "Korean",
        None,
        negations="안 못 않다 않는다 않았다 않고 않은 않는 없다 없는 없이 없었다 아니다 아닌",
        stop_words="""
        은 는 이 가 을 를 의 에 에서 에게 에는 에서는 에도 으로 로 으로는 으로서 와 과 도 만 부터 까지
        보다 처럼 이다 이며 였다 이었다 라고 이라는 그 저 그녀 것 수 등 및 또는 그리고 그러나 하지만 또한 또
        더 때 중 후 있다 있는 있었다 있으며 한다 했다 하였다 하는 하고 하여 한 할 된다 되었다 된 되는 위해
        대한 대해 통해 따라 같은 무엇 무엇인가 누구 누구인가 언제 언제인가 어디 어디인가 어떤 어느 왜 어떻게 몇
        """,
    ),
    "ne": Entry(
        "Nepali",
        "nepali",
        negations="छैन छैनन् होइन थिएन बिना न",
        stop_words="""
        र वा तर कि भने को का की मा ले लाई बाट सम्म लागि साथ पछि छ छन् हो हुन् थियो थिए हुन्छ भएको गरेको गर्न गर्ने म
        हामी तपाईं ऊ उनी यो त्यो यी ती यस आफ्नो एक के कुन कहाँ कहिले किन कसरी कति पनि नै धेरै सबै
        """,
        titles="डा",
    ),
    "st": Entry(
        "Sesotho",
        "sesotho",
        negations="ha se",
        stop_words="""
        le ka ho ya wa ba sa tsa la a e o di ke re na mme empa kapa hore hobane ena eo tse bona yena eng mang kae neng
        jwang haholo feela
        """,
    ),
    "ta": Entry(
        "Tamil",
        "tamil",
        negations="இல்லை அல்ல இல்லாமல் வேண்டாம்",
        stop_words="""
        ஒரு மற்றும் அல்லது ஆனால் என்று என என்ற என்பது இந்த அந்த இது அது இவை அவை நான் நாம் நீ அவர் அவன் அவள் அவர்கள்
        தன் இதன் அதன் உள்ள உள்ளது இருந்து இருந்தது ஆகும் என்ன யார் எங்கே எப்போது ஏன் எப்படி எந்த எத்தனை மேலும் மிகவும்
        பல போது பின்னர் வரை
        """,
        titles="திரு",
    ),
    "th": Entry(
        "Thai",
        None,
        negations="ไม่ มิได้ ห้าม ไร้ ปราศจาก",
        stop_words="""
        และ หรือ แต่ ที่ ซึ่ง ของ ใน จาก กับ โดย เพื่อ สำหรับ เป็น คือ ได้ ให้ ว่า จะ แล้ว นี้ นั้น เมื่อ เพราะ ถึง
        อยู่ ไป ก็ ยัง ต้อง อย่าง เขา อะไร ใคร ไหน ใด เท่าไร เท่าใด ทำไม อย่างไร กี่ การ ความ มี
        """,
    ),
    "vi": Entry(
        "Vietnamese",
        None,
        negations="không chưa chẳng đừng",
        stop_words="""
        và hoặc hay nhưng mà rằng nếu vì khi thì là của ở tại trong trên với cho từ đến để về bởi vào ra sau trước
        giữa theo các những một mọi mỗi này đó kia tôi bạn họ nó chúng ông đã đang sẽ được bị có phải gì ai nào đâu
        sao bao nhiêu cũng chỉ rất hơn nhất nhiều như sự việc lại còn
        """,
        titles="ts gs tp",
    ),
    "yi": Entry(
        "Yiddish",
        "yiddish",
        negations="ניט נישט קיין",
        stop_words="""
        דער די דאס דעם א אן און אדער אבער אז אין אויף מיט פון צו פאר ביי איז זענען געווען האט האבן איך דו ער זי עס מיר
        זיי זיך וואס ווער ווו ווען ווי אויך נאר
        """,
    ),
    "zh": Entry(
        "Chinese",
        None,
        negations="不 没 沒 无 無 未 非 勿",
        stop_words="""
        的 了 是 在 和 与 與 及 或 也 都 而 但 被 把 这 這 那 他 她 它 我 你 们 們 吗 嗎 呢 哪 谁
        誰 什么 什麼 多少 怎么 怎麼 如何 为什么 為什麼 因为 因為 所以 如果 可以 一个 一個 以及 没有 沒有 已经
        已經 其中 由于 由於 但是 而且 他们 他們 我们 我們 这些 這些
        """,
    ),
}
